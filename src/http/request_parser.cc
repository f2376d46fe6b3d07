#include "http/request_parser.h"

#include <algorithm>
#include <functional>
#include <utility>

#include <boost/beast/http/status.hpp>

#include "terse/base/status.h"
#include "terse/base/text.h"
#include "terse/base/units.h"

namespace terse::http {
namespace {

namespace beast = boost::beast::http;

std::optional<Header> HeaderOf(beast::field field, std::string_view name) {
  switch (field) {
    case beast::field::authorization:
      return Header::kAuthorization;
    case beast::field::content_encoding:
      return Header::kContentEncoding;
    case beast::field::expect:
      return Header::kExpect;
    case beast::field::host:
      return Header::kHost;
    case beast::field::if_match:
      return Header::kIfMatch;
    case beast::field::referer:
      return Header::kReferer;
    case beast::field::user_agent:
      return Header::kUserAgent;
    case beast::field::unknown:
      if (EqualsIgnoringCase(name, "Idempotency-Key")) return Header::kIdempotencyKey;
      for (const std::string_view spelling : {"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"}) {
        if (EqualsIgnoringCase(name, spelling)) return Header::kPurpose;
      }
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

// Reduces the absolute form, which a server must accept, to a path and query.
std::optional<std::string_view> OriginForm(std::string_view target) {
  if (target.starts_with('/')) return target;
  const size_t scheme_end = target.find("://");
  if (scheme_end == std::string_view::npos) return std::nullopt;
  return target.substr(std::min(target.size(), target.find_first_of("/?", scheme_end + 3)));
}

}  // namespace

std::string_view ReasonPhrase(int status) {
  return beast::obsolete_reason(beast::int_to_status(status));
}

RequestParser::RequestParser(size_t max_body_bytes) : max_body_bytes_(max_body_bytes) {
  header_limit(kMaxHeadBytes);
  body_limit(max_body_bytes);
}

size_t RequestParser::ParseHead(std::string_view input) {
  head_ = input.substr(0, kMaxHeadBytes);
  const size_t used = Put(head_);
  if (is_header_done() && !refusal_) return used;
  if (!refusal_ && input.size() >= kMaxHeadBytes) refusal_ = Explain(beast::error::header_limit);
  return 0;
}

size_t RequestParser::ParseBody(std::string_view input, std::string& body) {
  // Beast asserts that it is not shown less than a whole last chunk twice.
  if (chunked() && input.starts_with('0') && input.size() < sizeof "0\r\n\r\n" - 1) return 0;
  body_ = &body;
  eager(true);
  const size_t used = Put(input);
  // Beast would wait without limit for the end of a chunk's header, or of the trailers.
  if (!refusal_ && !is_done() && input.size() - used >= kMaxHeadBytes) {
    refusal_ = {400, "a chunk header or the trailers are larger than " + FormatSize(kMaxHeadBytes)};
  }
  return used;
}

size_t RequestParser::Put(std::string_view input) {
  Error error;
  const size_t used = put(boost::asio::const_buffer(input.data(), input.size()), error);
  if (error && error != beast::error::need_more && !refusal_) refusal_ = Explain(error);
  return used;
}

void RequestParser::Refuse(int status, std::string detail, Error& error) {
  refusal_ = {status, std::move(detail)};
  error = beast::error::bad_value;
}

Refusal RequestParser::Explain(const Error& error) const {
  if (error == beast::error::body_limit) {
    return {413, "the body is larger than " + FormatSize(max_body_bytes_)};
  }
  if (error == beast::error::header_limit) {
    const std::string limit = FormatSize(kMaxHeadBytes);
    if (request_.method.empty()) return {414, "the request line is longer than " + limit};
    return {431, "the headers are larger than " + limit};
  }
  if (head_.starts_with("\x16\x03")) return {400, "this port speaks HTTP, not TLS"};
  return {400, "malformed HTTP: " + error.message()};
}

void RequestParser::on_request_impl(beast::verb /*verb*/, Text method, Text target, int version,
                                    Error& error) {
  const std::optional<std::string_view> origin = OriginForm(target);
  if (!origin) {
    Refuse(400, "the request target must start with /", error);
    return;
  }
  const size_t mark = std::min(origin->size(), origin->find('?'));
  request_.method = method;
  request_.path = mark == 0 ? "/" : origin->substr(0, mark);
  request_.query = origin->substr(std::min(origin->size(), mark + 1));
  http10_ = version == 10;
}

void RequestParser::on_field_impl(beast::field field, Text name, Text value, Error& error) {
  if (body_ != nullptr) return;  // A trailer.
  // Beast joins a folded value in a buffer of its own, which is about to go, and passes over a
  // fold that comes before the value.
  if (std::less()(value.data(), head_.begin()) || std::less()(head_.end(), value.data()) ||
      std::find(name.end(), value.begin(), '\n') != value.begin()) {
    Refuse(400, StrFormat("the header %s is folded over several lines", Quote(name)), error);
    return;
  }
  // Beast takes any other coding for no body, and the body would then pass for the next request.
  if (field == beast::field::transfer_encoding &&
      (http10_ || !EqualsIgnoringCase(value, "chunked"))) {
    Refuse(400, "Transfer-Encoding may only be chunked, in HTTP/1.1", error);
    return;
  }
  if (EqualsIgnoringCase(name, "X-Forwarded-For")) {
    auto& lines = request_.forwarded_for;
    lines = {lines[1], lines[2], lines[3], value};
    return;
  }
  const std::optional<Header> header = HeaderOf(field, name);
  if (!header) return;
  std::string_view& slot = request_.headers[static_cast<size_t>(*header)];
  if (slot.data() == nullptr) {
    slot = value;
  } else if (*header < Header::kPurpose) {
    Refuse(400, StrFormat("the header %s is repeated", Quote(name)), error);
  }
}

void RequestParser::on_header_impl(Error& error) {
  if (!chunked()) request_.body_bytes = content_length().value_or(0);
  if (!http10_ && request_.header(Header::kHost).data() == nullptr) {
    Refuse(400, "the Host header is missing", error);
  }
  const std::string_view expect = request_.header(Header::kExpect);
  if (!expect.empty() && !EqualsIgnoringCase(expect, "100-continue")) {
    Refuse(417, "Expect may only be 100-continue", error);
  }
}

size_t RequestParser::on_body_impl(Text bytes, Error& /*error*/) {
  body_->append(bytes.data(), bytes.size());
  return bytes.size();
}

// Beast lets a line feed stand in a quoted extension, where a proxy may take it for the line's end.
void RequestParser::on_chunk_header_impl(uint64_t /*size*/, Text extensions, Error& error) {
  if (extensions.find('\n') != Text::npos) Refuse(400, "a chunk extension has a line break", error);
}

size_t RequestParser::on_chunk_body_impl(uint64_t /*remaining*/, Text bytes, Error& error) {
  return on_body_impl(bytes, error);
}

}  // namespace terse::http
