// The primitives of every stored format: big-endian integers, varints and sized strings.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace terse {

static_assert(std::endian::native == std::endian::little, "stored hashes assume little-endian");

// Big-endian, so that keys sort by value.
inline void AppendFixed64(std::string& out, uint64_t value) {
  const uint64_t big_endian = __builtin_bswap64(value);
  out.append(reinterpret_cast<const char*>(&big_endian), sizeof big_endian);
}

// LEB128.
inline void AppendVarint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

// Appends many varints, without checking for room before each byte.
class VarintAppender {
 public:
  // `out` may not be touched otherwise until this is gone.
  VarintAppender(std::string& out, size_t max_bytes) : out_(out) {
    out.resize(out.size() + max_bytes);
    at_ = out.data() + out.size() - max_bytes;
  }
  VarintAppender(const VarintAppender&) = delete;
  VarintAppender& operator=(const VarintAppender&) = delete;
  ~VarintAppender() { out_.erase(at_ - out_.data()); }

  void operator()(uint64_t value) {
    for (; value >= 0x80; value >>= 7) *at_++ = static_cast<char>(value | 0x80);
    *at_++ = static_cast<char>(value);
  }

 private:
  std::string& out_;
  char* at_;
};

inline void AppendSized(std::string& out, std::string_view bytes) {
  AppendVarint(out, bytes.size());
  out += bytes;
}

inline std::string Fixed64(uint64_t value) {
  std::string out;
  AppendFixed64(out, value);
  return out;
}

inline std::string Varint(uint64_t value) {
  std::string out;
  AppendVarint(out, value);
  return out;
}

// Reads what the functions above wrote. Reading past the end gives zeros, empties the reader and
// clears ok(), so a decoder reads everything and checks once.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  bool empty() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  std::string_view Take(size_t count) {
    if (count > rest_.size()) return Fail();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  uint8_t Byte() {
    const std::string_view byte = Take(1);
    return byte.empty() ? 0 : static_cast<uint8_t>(byte.front());
  }

  uint64_t Fixed64() {
    uint64_t big_endian = 0;
    const std::string_view bytes = Take(sizeof big_endian);
    if (!bytes.empty()) std::memcpy(&big_endian, bytes.data(), sizeof big_endian);
    return __builtin_bswap64(big_endian);
  }

  uint64_t Varint() {
    uint64_t value = 0;
    for (size_t at = 0; at < rest_.size() && at * 7 < 64; ++at) {
      const uint64_t byte = static_cast<uint8_t>(rest_[at]);
      value |= (byte & 0x7F) << (at * 7);
      if (byte >= 0x80) continue;
      rest_.remove_prefix(at + 1);
      return value;
    }
    Fail();
    return 0;
  }

  std::string_view Sized() { return Take(Varint()); }

  // For a decoder that has read something impossible.
  std::string_view Fail() {
    ok_ = false;
    return rest_ = {};
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace terse
