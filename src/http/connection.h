// One client's socket: moves bytes to and from its Session, and keeps its deadlines.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <boost/asio/basic_stream_socket.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/intrusive/list.hpp>

#include "http/session.h"
#include "terse/base/files.h"
#include "terse/http/server.h"

namespace terse::http {

using Socket = boost::asio::basic_stream_socket<boost::asio::generic::stream_protocol,
                                                boost::asio::io_context::executor_type>;

// What the connections of one event loop share.
struct LoopContext {
  boost::asio::io_context& io;
  SessionContext& sessions;
  Limits limits;
};

// Used only on its loop's thread, and kept alive by its one pending operation or Responder. It
// reads only when it has nothing left to send, so a client that does not read cannot make it
// buffer.
class Connection final : public Session,
                         public std::enable_shared_from_this<Connection>,
                         public boost::intrusive::list_base_hook<
                             boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  Connection(LoopContext& loop, Descriptor accepted, bool local, const IpAddress& peer);

  void Start();
  // Called a few times a second, so that a request never has to touch a timer or a clock.
  void CheckDeadline(Duration now);

 private:
  Responder MakeResponder() override;

  int fd() { return accepted_.valid() ? accepted_.get() : socket_.native_handle(); }
  Socket& Registered();
  void Received(size_t bytes);
  void Pump();
  bool Send();
  void Read();
  void Linger();
  void Close();
  void Progressed(size_t bytes);
  Duration Patience() const;

  LoopContext& loop_;
  // The socket joins the reactor only when it must wait, which a one-request connection rarely
  // does.
  Descriptor accepted_;
  Socket socket_;
  std::vector<char> input_;
  size_t input_bytes_ = 0;
  size_t sent_bytes_ = 0;
  size_t bytes_toward_progress_ = 0;
  bool blocked_ = false;  // Waiting for room to send.
  bool progressed_ = true;
  Duration last_progress_{};
};

}  // namespace terse::http
