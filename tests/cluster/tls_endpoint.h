// A real TLS network on a free port, which remembers what its listener hears.
#pragma once

#include <fstream>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "support/eventually.h"
#include "support/temp_dir.h"
#include "terse/cluster/tls_network.h"
#include "terse/http/listener.h"

namespace terse::cluster {

class TlsEndpoint final : private Network::Listener {
 public:
  static constexpr const char* kSecret = "0123456789abcdef0123456789abcdef";

  struct Heard {
    std::vector<ConnectionId> opened;
    std::map<ConnectionId, std::string> received;
    std::map<ConnectionId, Status> closed;
    size_t pieces = 0;  // Calls of Received.
  };

  // Not started.
  static std::pair<std::unique_ptr<Network>, http::ListenAddress> Open(
      const std::string& secrets = kSecret, const std::string& host = "127.0.0.1") {
    const testing::TempDir directory;
    std::ofstream(directory / "secret") << secrets;
    http::TcpListeners port = http::ListenTcp({host, 0}, 1).value();
    return {OpenTlsNetwork(std::move(port.sockets[0]), directory / "secret").value(), port.address};
  }

  explicit TlsEndpoint(const std::string& secrets = kSecret,
                       const std::string& host = "127.0.0.1") {
    std::tie(network_, address_) = Open(secrets, host);
    network_->Start(*this);
  }

  Network& network() { return *network_; }
  const http::ListenAddress& address() const { return address_; }

  // Calls `step` with what has been heard, on the network's thread, and returns its result.
  template <typename Step>
  auto Run(Step step) {
    std::packaged_task<decltype(step(heard_))()> task([&] { return step(heard_); });
    auto result = task.get_future();
    network_->Post(std::move(task));
    return result.get();
  }
  template <typename Condition>
  bool Await(Condition holds) {
    return testing::Eventually([&] { return Run(holds); });
  }
  Heard heard() {
    return Run([](const Heard& heard) { return heard; });
  }

  ConnectionId Dial(const http::ListenAddress& to) {
    return Run([&](const Heard&) { return network_->Dial({"peer", to.host, to.port, {}}); });
  }
  void Send(ConnectionId id, const std::string& bytes) {
    Run([&](const Heard&) { network_->Send(id, bytes); });
  }

  // These three throw if it never happens.
  ConnectionId AwaitOpened(size_t count = 1) {
    Await([count](const Heard& heard) { return heard.opened.size() >= count; });
    return heard().opened.at(count - 1);
  }
  std::string AwaitBytes(ConnectionId id, size_t count) {
    Await([=](const Heard& heard) {
      return heard.received.contains(id) && heard.received.at(id).size() >= count;
    });
    return heard().received.at(id);
  }
  std::string AwaitClosed(ConnectionId id) {
    Await([id](const Heard& heard) { return heard.closed.contains(id); });
    return std::string(MessageOf(heard().closed.at(id)));
  }

 private:
  void Opened(ConnectionId id) override { heard_.opened.push_back(id); }
  void Received(ConnectionId id, std::string_view bytes) override {
    heard_.received[id] += bytes;
    ++heard_.pieces;
  }
  void Closed(ConnectionId id, const Status& why) override { heard_.closed[id] = why; }

  Heard heard_;
  http::ListenAddress address_;
  std::unique_ptr<Network> network_;  // Last, so that it stops first.
};

}  // namespace terse::cluster
