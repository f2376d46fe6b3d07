#include "terse/base/random.h"

#include <sodium.h>

#include <algorithm>
#include <cstdlib>

namespace terse {
namespace {

const unsigned char* BytesOf(const void* data) { return static_cast<const unsigned char*>(data); }
unsigned char* BytesOf(void* data) { return static_cast<unsigned char*>(data); }

}  // namespace

SystemEntropy::SystemEntropy() {
  if (sodium_init() < 0) std::abort();
}

void SystemEntropy::Fill(std::span<std::byte> out) { randombytes_buf(out.data(), out.size()); }

Random::Random(Entropy& entropy) { entropy.Fill(std::as_writable_bytes(std::span(key_))); }

void Random::Refill() {
  crypto_stream_chacha20(BytesOf(buffer_.data()), sizeof buffer_, BytesOf(&++nonce_), key_.data());
  used_ = 0;
}

void Random::AppendBase62(std::string& out, size_t length) {
  // Six bits make a digit, and the two values past the alphabet are overwritten by the next.
  constexpr size_t kDigitsPerDraw = 10;
  const size_t end = out.size() + length;
  size_t filled = out.size();
  out.resize(end + kDigitsPerDraw);
  for (char* digits = out.data(); filled < end;) {
    uint64_t bits = Next();
    for (size_t i = 0; i < kDigitsPerDraw; ++i, bits >>= 6) {
      digits[filled] = kBase62[(bits & 63) % kBase62.size()];
      filled += static_cast<size_t>((bits & 63) < kBase62.size());
    }
  }
  out.resize(end);
}

uint64_t KeyedHash(const HashKey& key, std::string_view data) {
  uint64_t hash = 0;
  crypto_shorthash_siphash24(BytesOf(&hash), BytesOf(data.data()), data.size(), key.data());
  return hash;
}

std::string Digest(std::string_view data) {
  std::string digest(32, '\0');
  crypto_generichash_blake2b(BytesOf(digest.data()), digest.size(), BytesOf(data.data()),
                             data.size(), nullptr, 0);
  return digest;
}

}  // namespace terse
