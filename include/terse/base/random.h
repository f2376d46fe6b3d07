// Randomness, and the hashes whose values are stored.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace terse {

inline constexpr std::string_view kBase62 =
    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

// Safe to call from any thread.
class Entropy {
 public:
  virtual ~Entropy() = default;
  virtual void Fill(std::span<std::byte> out) = 0;
};

class SystemEntropy final : public Entropy {
 public:
  SystemEntropy();
  void Fill(std::span<std::byte> out) override;
};

// A ChaCha20 stream seeded from `Entropy`: unpredictable, and cheap. For one thread at a time.
class Random {
 public:
  explicit Random(Entropy& entropy);

  uint64_t Next() {
    if (used_ == buffer_.size()) Refill();
    return buffer_[used_++];
  }
  void AppendBase62(std::string& out, size_t length);

 private:
  void Refill();

  std::array<unsigned char, 32> key_{};
  uint64_t nonce_ = 0;
  std::array<uint64_t, 256> buffer_{};
  size_t used_ = buffer_.size();
};

using HashKey = std::array<unsigned char, 16>;

// SipHash-2-4.
uint64_t KeyedHash(const HashKey& key, std::string_view data);
// BLAKE2b-256, as raw bytes.
std::string Digest(std::string_view data);

}  // namespace terse
