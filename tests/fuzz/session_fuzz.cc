// libFuzzer target for an HTTP session: however the bytes arrive, the same requests are served.
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <absl/strings/str_replace.h>

#include "http/session.h"
#include "invariant.h"
#include "terse/base/status.h"
#include "terse/base/text.h"

namespace terse::http {
namespace {

using testing::Require;

constexpr size_t kMaxBodyBytes = 256;

// Notes each request, and defers those with a query.
class Recorder final : public Handler {
 public:
  void Handle(const Request& request, Exchange& exchange) override {
    Require(request.path.starts_with('/'), "a path starts with a slash");
    Require(request.body.size() <= kMaxBodyBytes, "a body is within the limit");
    Require(request.body.size() == request.body_bytes.value_or(request.body.size()),
            "a body is as long as announced");
    std::string head = StrFormat("%s %s?%s", request.method, request.path, request.query);
    for (const std::string_view header : request.headers) head.append("|").append(header);
    Require(head.find_first_of("\r\n") == std::string::npos, "no part of a head has a line break");
    requests += StrFormat("%s\n%d:%s", head, request.body.size(), request.body);
    ++count;
    if (!request.query.empty()) exchange.Defer();
  }
  std::optional<Response> Screen(const Request& /*head*/) override { return std::nullopt; }

  std::string requests;
  size_t count = 0;
};

class Conversation final : public Session {
 public:
  explicit Conversation(SessionContext& context) : Session(context, /*local=*/false) {}

  void Receive(std::string_view bytes) {
    input_ += bytes;
    for (bool more = true; more;) {
      const size_t used = Consume(input_);
      Require(used <= input_.size(), "no more is used than was given");
      input_.erase(0, used);
      more = output_full() || state() == State::kWaiting;
      if (state() == State::kWaiting) Resume({});
      sent += output();
      output().clear();
    }
  }

  std::string sent;

 private:
  Responder MakeResponder() override { return nullptr; }

  std::string input_;
};

std::string Outcome(std::string_view input, size_t piece_bytes) {
  Recorder recorder;
  SessionContext context(recorder, kMaxBodyBytes, Time());
  Conversation conversation(context);
  for (size_t at = 0; at < input.size() && !conversation.ended(); at += piece_bytes) {
    conversation.Receive(input.substr(at, piece_bytes));
  }
  // A client whose body came with its head is not told to continue.
  absl::StrReplaceAll({{"HTTP/1.1 100 Continue\r\n\r\n", ""}}, &conversation.sent);
  const int answers = absl::StrReplaceAll({{"HTTP/1.1 200 OK\r\n", "OK\n"}}, &conversation.sent);
  Require(static_cast<size_t>(answers) == recorder.count, "each request has one reply");
  // How soon a bad request is noticed, and so in which words, does depend on how it arrives.
  const size_t refusal = conversation.sent.find("HTTP/1.1 4");
  Require((refusal != std::string::npos) == (conversation.state() == Session::State::kRefused),
          "a refusal ends the connection");
  return recorder.requests + conversation.sent.substr(0, refusal);
}

void Check(const std::string& input, size_t piece_bytes) {
  const std::string whole = Outcome(input, input.size());
  const std::string split = Outcome(input, piece_bytes);
  if (whole == split) return;
  Require(false, StrFormat("a split changes nothing\n%s\n%s", Printable(whole), Printable(split)));
}

}  // namespace
}  // namespace terse::http

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  // The fixed parts take the fuzzer to whole requests without a seed corpus.
  const std::string input =
      std::string(reinterpret_cast<const char*>(data) + 1, size - 1) + "\r\n\r\n";
  for (const char* prefix : {"", "POST /?a HTTP/1.1\r\nHost: a\r\n",
                             "POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n"}) {
    terse::http::Check(prefix + input, 1 + (data[0] % 64));
  }
  return 0;
}
