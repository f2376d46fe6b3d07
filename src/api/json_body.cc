#include "api/json_body.h"

#include <new>

#include <boost/json/parser.hpp>

#include "terse/base/text.h"
#include "terse/base/units.h"

namespace terse::api {
namespace {

constexpr size_t kMaxDepth = 16;
// Enough for the largest body full of text, but not for one full of "0,0,0", which grows 24-fold.
constexpr size_t kMaxParsedBytes = 96 * kMiB;

Status Explain(std::string_view text, size_t offset, const json::error_code& error) {
  if (Trim(text).empty()) return Malformed("the body is empty, and must be a JSON object");
  if (!CountCodePoints(text)) return Malformed("the body is not valid UTF-8");
  if (error == json::error::too_deep) {
    return Malformed(StrFormat("the JSON is nested more than %d deep", kMaxDepth));
  }
  return Malformed(StrFormat("the body is not valid JSON: %s at byte %d", error.message(), offset));
}

}  // namespace

void* JsonBody::Allowance::do_allocate(size_t bytes, size_t /*alignment*/) {
  spent_bytes_ += bytes;
  if (spent_bytes_ > kMaxParsedBytes) throw std::bad_alloc();
  return ::operator new(bytes);
}

// Boost.JSON 1.81 passes a smaller size than it asked for, which a sized delete would trust.
void JsonBody::Allowance::do_deallocate(void* memory, size_t /*bytes*/, size_t /*alignment*/) {
  ::operator delete(memory);
}

StatusOr<const json::object*> JsonBody::Parse(std::string_view text) {
  // Windows tools write one at the start of a file, and RFC 8259 lets a parser skip it.
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  try {
    json::parse_options options;
    options.max_depth = kMaxDepth;
    std::array<unsigned char, 1024> scratch;
    json::parser parser(&allowance_, options, scratch.data(), scratch.size());
    parser.reset(&arena_);
    json::error_code error;
    const size_t parsed = parser.write(text.data(), text.size(), error);
    if (error) return Explain(text, parsed, error);
    root_ = parser.release();
  } catch (const std::bad_alloc&) {
    return TooLarge("the JSON has too many values");
  }
  if (!root_.is_object()) return Malformed("the body must be a JSON object");
  return &root_.get_object();
}

Status Read(const json::value& value, std::string& out) {
  if (value.is_null()) return OkStatus();
  if (!value.is_string()) return Invalid("must be a string");
  out = std::string_view(value.get_string());
  return OkStatus();
}

Status Read(const json::value& value, uint64_t& out) {
  json::error_code error;
  out = value.to_number<uint64_t>(error);
  return error ? Invalid("must be a whole number, not negative") : OkStatus();
}

Status Read(const json::value& value, bool& out) {
  if (!value.is_bool() && !value.is_null()) return Invalid("must be true or false");
  out = value.is_bool() && value.get_bool();
  return OkStatus();
}

Status Read(const json::value& value, Time& out) {
  const auto time = value.is_string() ? ParseTime(value.get_string()) : std::nullopt;
  if (!time) {
    return Invalid(
        "must be an RFC 3339 time with its offset, such as 2031-05-01T12:00:00Z, "
        "in the years 1970 to 9999");
  }
  out = *time;
  return OkStatus();
}

Status Read(const json::value& value, std::vector<std::string>& out) {
  if (value.is_null()) return OkStatus();
  if (!value.is_array() || !std::ranges::all_of(value.get_array(), &json::value::is_string)) {
    return Invalid("must be an array of strings");
  }
  for (const json::value& item : value.get_array()) out.emplace_back(item.get_string());
  return OkStatus();
}

Status UnknownField(std::string_view name, std::span<const std::string_view> known) {
  return Invalid(
      StrFormat("unknown field %s; the nearest is %s", Quote(name), Quote(Nearest(name, known))));
}

}  // namespace terse::api
