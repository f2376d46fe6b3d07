#include "terse/links/route.h"

#include "terse/base/bytes.h"

namespace terse::links {
namespace {

// A byte of flags says which optional values follow. Most links have none.
constexpr uint8_t kStart = 1;
constexpr uint8_t kExpiry = 2;
constexpr uint8_t kStatus = 4;
constexpr uint8_t kCacheSeconds = 8;

}  // namespace

void Route::AppendTo(std::string& out) const {
  AppendFixed64(out, id);
  out += static_cast<char>((window.starts_at ? kStart : 0) | (window.expires_at ? kExpiry : 0) |
                           (redirect_status ? kStatus : 0) | (cache_seconds ? kCacheSeconds : 0));
  if (window.starts_at) AppendVarint(out, UnixMillis(*window.starts_at));
  if (window.expires_at) AppendVarint(out, UnixMillis(*window.expires_at));
  if (redirect_status) AppendVarint(out, *redirect_status);
  if (cache_seconds) AppendVarint(out, *cache_seconds);
  out += location;
}

Route Route::Decode(std::string_view bytes) {
  ByteReader in(bytes);
  Route route;
  route.id = in.Fixed64();
  const uint8_t flags = in.Byte();
  if ((flags & kStart) != 0) route.window.starts_at = FromUnixMillis(in.Varint());
  if ((flags & kExpiry) != 0) route.window.expires_at = FromUnixMillis(in.Varint());
  if ((flags & kStatus) != 0) route.redirect_status = in.Varint();
  if ((flags & kCacheSeconds) != 0) route.cache_seconds = in.Varint();
  route.location = in.rest();
  return route;
}

}  // namespace terse::links
