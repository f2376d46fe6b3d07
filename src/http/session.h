// HTTP/1.1 for one connection, with no I/O: bytes in, calls on the handler, bytes out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "terse/base/clock.h"
#include "terse/http/handler.h"

namespace terse::http {

class RequestParser;

// What the sessions of one event loop share.
struct SessionContext {
  SessionContext(Handler& handler, size_t max_body_bytes, Time now);
  void SetDate(Time now);

  Handler& handler;
  const size_t max_body_bytes;
  std::string date_line;
  Response response;
  bool draining = false;  // Each response ends its connection.
};

class Session : private Exchange {
 public:
  enum class State : uint8_t {
    kIdle,       // Between requests.
    kHead,       // Part of a head has arrived.
    kBody,       // The head has arrived, and part of the body.
    kWaiting,    // For a deferred response.
    kStreaming,  // For the output to be sent, and then a call of Pull.
    kClosing,    // Nothing more is read; send the output and close.
    kRefused,    // The same, but the client may still be sending.
  };

  Session(SessionContext& context, bool local, const IpAddress& peer = {});
  virtual ~Session();

  // Answers the requests in `input`, until one is deferred or output() is full. Returns how much
  // it used; the rest must be passed again, with whatever arrives after it.
  size_t Consume(std::string_view input);
  // Answers the deferred request.
  void Resume(const Response& response);
  // Asks for the next part of a streamed body.
  void Pull();
  // Gives up on the current request, with an error.
  void Refuse(int status, std::string_view detail);

  State state() const { return state_; }
  bool ended() const { return state_ == State::kClosing || state_ == State::kRefused; }
  // The caller sends it, and clears it.
  std::string& output() { return output_; }
  bool output_full() const;

 protected:
  // Makes the Responder for a deferred request, which must lead to Resume.
  virtual Responder MakeResponder() = 0;

 private:
  struct Upload;

  Response& response() override { return context_.response; }
  Responder Defer() override;

  size_t ReadHead(std::string_view input);
  bool HeadMayBeComplete(std::string_view input);
  void BeginUpload(std::string_view head);
  size_t ReadBody(std::string_view input);
  void Dispatch(Request& request);
  void End(const Response& response);
  void Write(const Response& response);
  void WritePart(const Response& part);

  SessionContext& context_;
  const bool local_;
  const IpAddress peer_;
  State state_ = State::kIdle;
  size_t head_bytes_searched_ = 0;
  std::unique_ptr<Upload> upload_;
  std::string output_;
  // About the current request.
  bool keep_alive_ = false;
  bool http10_ = false;
  bool head_only_ = false;
  std::function<void(Responder)> more_;
};

}  // namespace terse::http
