// What replication needs from the outside world: private byte streams, timers and one thread.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <absl/functional/any_invocable.h>

#include "terse/base/clock.h"
#include "terse/base/status.h"
#include "terse/cluster/options.h"

namespace terse::cluster {

// Never 0, and never used twice.
using ConnectionId = uint64_t;

// Tasks and the listener run one at a time, on the network's thread, and never inside a call to
// the network. Only Start, Stop and Post may be called from another thread.
class Network {
 public:
  using Task = absl::AnyInvocable<void()>;

  class Listener {
   public:
    // A dialled or accepted connection is up, and its other end holds the cluster's secret.
    virtual void Opened(ConnectionId connection) = 0;
    virtual void Received(ConnectionId connection, std::string_view bytes) = 0;
    // An open connection has ended, or a dial has failed. `why` is for the operator.
    virtual void Closed(ConnectionId connection, const Status& why) = 0;

   protected:
    ~Listener() = default;
  };

  virtual ~Network() = default;

  // Tasks that were posted earlier run now.
  virtual void Start(Listener& listener) = 0;
  // Closes every connection. Once it returns nothing runs, and tasks are destroyed unrun.
  virtual void Stop() = 0;

  // Ends in Opened or Closed within a few seconds.
  virtual ConnectionId Dial(const Member& member) = 0;
  // Never waits, so the caller bounds what it has in flight. Ignores a connection that has ended.
  virtual void Send(ConnectionId connection, std::string bytes) = 0;
  // What was sent has a moment to leave. The listener hears no more of the connection.
  virtual void Close(ConnectionId connection) = 0;

  // Tasks from one thread run in order.
  virtual void Post(Task task) = 0;
  virtual void After(Duration delay, Task task) = 0;
};

}  // namespace terse::cluster
