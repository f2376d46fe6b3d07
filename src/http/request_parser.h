// Beast's HTTP/1 parser, filling a Request with views and allocating nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <boost/beast/http/basic_parser.hpp>

#include "terse/http/message.h"

namespace terse::http {

inline constexpr size_t kMaxHeadBytes = 32 * 1024;

// Why a request cannot be served, and the connection cannot be trusted any further.
struct Refusal {
  int status;
  std::string detail;
};

// Parses one request.
class RequestParser final : private boost::beast::http::basic_parser<true> {
 public:
  explicit RequestParser(size_t max_body_bytes);

  // Returns the head's length, or 0 if it is incomplete or refused, after which the parser is
  // spent. The request then points into `input`.
  size_t ParseHead(std::string_view input);
  // Appends body bytes to `body`, and returns how much of `input` it used.
  size_t ParseBody(std::string_view input, std::string& body);

  Request& request() { return request_; }
  const std::optional<Refusal>& refusal() const { return refusal_; }
  bool http10() const { return http10_; }
  using basic_parser::is_done;
  using basic_parser::keep_alive;

 private:
  using Error = boost::beast::error_code;
  using Text = boost::beast::string_view;

  size_t Put(std::string_view input);
  void Refuse(int status, std::string detail, Error& error);
  Refusal Explain(const Error& error) const;

  void on_request_impl(boost::beast::http::verb verb, Text method, Text target, int version,
                       Error& error) override;
  void on_field_impl(boost::beast::http::field field, Text name, Text value, Error& error) override;
  void on_header_impl(Error& error) override;
  size_t on_body_impl(Text bytes, Error& error) override;
  void on_chunk_header_impl(uint64_t size, Text extensions, Error& error) override;
  size_t on_chunk_body_impl(uint64_t remaining, Text bytes, Error& error) override;
  void on_response_impl(int /*code*/, Text /*reason*/, int /*version*/, Error& /*e*/) override {}
  void on_body_init_impl(const boost::optional<uint64_t>& /*length*/, Error& /*e*/) override {}
  void on_finish_impl(Error& /*e*/) override {}

  const size_t max_body_bytes_;
  std::string_view head_;
  std::string* body_ = nullptr;
  Request request_;
  std::optional<Refusal> refusal_;
  bool http10_ = false;
};

}  // namespace terse::http
