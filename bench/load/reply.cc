#include "load/reply.h"

#include "terse/base/text.h"

namespace terse::bench {
namespace {

constexpr std::string_view kVersion = "HTTP/1.1 ";
constexpr size_t kQuotedBodyBytes = 500;

// Nothing if the line has not ended yet.
std::optional<std::string_view> TakeLine(std::string_view& input) {
  const size_t end = input.find('\n');
  if (end == std::string_view::npos) return std::nullopt;
  std::string_view line = input.substr(0, end);
  if (line.ends_with('\r')) line.remove_suffix(1);
  input.remove_prefix(end + 1);
  return line;
}

// `name` includes the colon.
std::optional<std::string_view> ValueOf(std::string_view line, std::string_view name) {
  if (line.size() < name.size() || line[name.size() - 1] != ':') return std::nullopt;
  if (!EqualsIgnoringCase(line.substr(0, name.size()), name)) return std::nullopt;
  return Trim(line.substr(name.size()));
}

}  // namespace

StatusOr<std::optional<Reply>> TakeReply(std::string_view& input) {
  std::string_view rest = input;
  std::optional<std::string_view> line = TakeLine(rest);
  if (!line) return std::nullopt;
  if (!line->starts_with(kVersion)) return Malformed("not an HTTP/1.1 reply: " + Quote(*line));
  Reply reply;
  reply.status = ParseUnsigned(line->substr(kVersion.size(), 3)).value_or(0);
  std::optional<uint64_t> length;
  while ((line = TakeLine(rest)) && !line->empty()) {
    if (const auto value = ValueOf(*line, "location:")) reply.location = *value;
    if (const auto value = ValueOf(*line, "content-length:")) length = ParseUnsigned(*value);
  }
  if (!line) return std::nullopt;
  if (!length) return WrongReply(reply, "a Content-Length");
  if (rest.size() < *length) return std::nullopt;
  reply.body = rest.substr(0, *length);
  input = rest.substr(*length);
  return reply;
}

Status WrongReply(const Reply& reply, std::string_view expected) {
  return Invalid(StrFormat("expected %s, but got status %d, Location \"%s\" and body \"%s\"",
                           expected, reply.status, Printable(reply.location),
                           Printable(reply.body.substr(0, kQuotedBodyBytes))));
}

}  // namespace terse::bench
