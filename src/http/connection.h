// One client's socket: moves bytes to and from its Session, and keeps its deadlines.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <boost/intrusive/list.hpp>

#include "http/poller.h"
#include "http/session.h"
#include "terse/base/files.h"
#include "terse/http/server.h"

namespace terse::http {

// What the connections of one event loop share.
struct LoopContext {
  boost::asio::io_context& io;
  Poller& poller;
  SessionContext& sessions;
  Limits limits;
};

// Used only on its loop's thread. It keeps itself alive until it is closed. It reads only when it
// has nothing left to send, so a client that does not read cannot make it buffer.
class Connection final : public Session,
                         private Poller::Watcher,
                         public std::enable_shared_from_this<Connection>,
                         public boost::intrusive::list_base_hook<
                             boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  Connection(LoopContext& loop, Descriptor accepted, bool local, const IpAddress& peer);

  void Start();
  void Close();
  // Called a few times a second, so that a request never has to touch a timer or a clock.
  void CheckDeadline(Duration now);

 private:
  Responder MakeResponder() override;

  void OnReady(uint32_t events) override;

  void Pump();
  bool Send();
  bool WantsInput();
  bool Receive();
  void Progressed(size_t bytes);
  Duration Patience() const;

  LoopContext& loop_;
  std::shared_ptr<Connection> self_;
  Descriptor socket_;
  std::vector<char> input_;
  size_t input_bytes_ = 0;
  size_t sent_bytes_ = 0;
  size_t bytes_toward_progress_ = 0;
  bool readable_ = true;  // A read may find something.
  bool hung_up_ = false;  // A read will find the end, after whatever is left.
  bool lingering_ = false;
  bool blocked_ = false;  // Waiting for room to send.
  bool progressed_ = true;
  Duration last_progress_{};
};

}  // namespace terse::http
