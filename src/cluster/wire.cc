#include "cluster/wire.h"

#include <zstd.h>

#include <memory>
#include <type_traits>
#include <utility>

#include "terse/base/bytes.h"

namespace terse::cluster {
namespace {

// A frame starts with a u64: the type, a byte that is 1 for compressed, and the body's size.
constexpr size_t kHeaderBytes = 8;
constexpr int kTypeShift = 56;
constexpr uint64_t kCompressed = uint64_t{1} << 48;
constexpr size_t kWorthCompressing = 512;

template <typename Field>
void Append(std::string& out, const Field& field) {
  if constexpr (std::is_same_v<Field, std::string>) {
    AppendSized(out, field);
  } else if constexpr (std::is_same_v<Field, store::Frontier>) {
    AppendSized(out, field.Encode());
  } else {
    AppendVarint(out, static_cast<uint64_t>(field));
  }
}

// A field that an older release does not send keeps its default.
template <typename Field>
void Read(ByteReader& in, Field& field) {
  if (in.empty()) return;
  if constexpr (std::is_same_v<Field, std::string>) {
    field = in.Sized();
  } else if constexpr (std::is_same_v<Field, store::Frontier>) {
    std::optional<store::Frontier> frontier = store::Frontier::Decode(in.Sized());
    if (!frontier) in.Fail();
    field = std::move(frontier).value_or(store::Frontier());
  } else {
    field = static_cast<Field>(in.Varint());
  }
}

template <size_t kType = 0>
std::optional<Message> EmptyMessage(size_t type) {
  if constexpr (kType == std::variant_size_v<Message>) {
    return std::nullopt;
  } else {
    return type == kType ? Message(std::in_place_index<kType>) : EmptyMessage<kType + 1>(type);
  }
}

// Making a context costs more than a small message does.
std::string Compress(std::string_view body) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  std::string out(ZSTD_compressBound(body.size()), '\0');
  const size_t size = ZSTD_compressCCtx(context.get(), out.data(), out.size(), body.data(),
                                        body.size(), /*compressionLevel=*/1);
  out.resize(ZSTD_isError(size) != 0 ? 0 : size);
  return out;
}

std::optional<std::string> Decompress(std::string_view body) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  const uint64_t size = ZSTD_getFrameContentSize(body.data(), body.size());
  if (size > kMaxMessageBytes) return std::nullopt;  // Its error values are larger still.
  std::string out(size, '\0');
  if (ZSTD_decompressDCtx(context.get(), out.data(), size, body.data(), body.size()) != size) {
    return std::nullopt;
  }
  return out;
}

bool ReadBody(std::string_view body, bool compressed, Message& message) {
  const std::optional<std::string> plain = compressed ? Decompress(body) : std::nullopt;
  if (compressed && !plain) return false;
  ByteReader in(compressed ? std::string_view(*plain) : body);
  const auto read = [&in](auto&... fields) { (Read(in, fields), ...); };
  std::visit([&read](auto& typed) { std::apply(read, typed.Fields()); }, message);
  return in.ok();
}

}  // namespace

std::string Frame(Message message) {
  std::string body;
  const auto append = [&body](const auto&... fields) { (Append(body, fields), ...); };
  std::visit([&append](auto& typed) { std::apply(append, typed.Fields()); }, message);
  uint64_t header = uint64_t{message.index()} << kTypeShift;
  if (body.size() >= kWorthCompressing) {
    if (std::string packed = Compress(body); !packed.empty() && packed.size() < body.size()) {
      body = std::move(packed);
      header |= kCompressed;
    }
  }
  return Fixed64(header | body.size()).append(body);
}

void FrameReader::Feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(used_, 0));
  if (buffer_.empty() && buffer_.capacity() > kMiB) buffer_.shrink_to_fit();
  buffer_ += bytes;
}

StatusOr<std::optional<Message>> FrameReader::Next() {
  while (buffer_.size() - used_ >= kHeaderBytes) {
    ByteReader in(std::string_view(buffer_).substr(used_));
    const uint64_t header = in.Fixed64();
    const size_t size = header % kCompressed;
    if (size > kMaxMessageBytes) return TooLarge("it sent a message that is too large");
    if (in.rest().size() < size) break;
    used_ += kHeaderBytes + size;
    std::optional<Message> message = EmptyMessage(header >> kTypeShift);
    if (!message) continue;
    if (!ReadBody(in.Take(size), (header & kCompressed) != 0, *message)) {
      return Malformed("it sent a malformed message");
    }
    return message;
  }
  return std::nullopt;
}

}  // namespace terse::cluster
