#include "terse/cluster/tls_network.h"

#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include "cluster/host_finder.h"
#include "cluster/inbox.h"
#include "cluster/secrets.h"
#include "cluster/tls_session.h"
#include "terse/base/log.h"
#include "terse/base/threads.h"
#include "terse/base/units.h"

namespace terse::cluster {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using Error = boost::system::error_code;
using Tcp = asio::ip::tcp;
using Role = TlsSession::Role;

constexpr Duration kOpenTimeout = 3s;
constexpr Duration kCloseTimeout = 1s;
constexpr Duration kAcceptPause = 100ms;
constexpr size_t kHandshakeReadBytes = 2 * kKiB;
constexpr size_t kReadBytes = 256 * kKiB;
// Accepted connections that have not shown the secret. One more ends the oldest.
constexpr size_t kMaxStrangers = 128;
// In each period a warning is given once, and only so many different ones are.
constexpr Duration kWarningPeriod = 1min;
constexpr size_t kMaxWarnings = 16;

// One connection, from its dial or accept to the end of its socket. Its pending operations keep
// it alive.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  // As Network::Listener, which is never called from inside a public method.
  class Owner : public Network::Listener {
   public:
    // The socket is closed. This is the last call.
    virtual void Gone(ConnectionId id) = 0;

   protected:
    ~Owner() = default;
  };

  Connection(ConnectionId id, Tcp::socket socket, const TlsContext& tls, Role role, Owner& owner)
      : id_(id),
        owner_(owner),
        socket_(std::move(socket)),
        deadline_(socket_.get_executor()),
        tls_(tls, role) {}

  // Starts the deadline for all that comes before Opened.
  void Begin() {
    deadline_.expires_after(kOpenTimeout);
    deadline_.async_wait([this, self = shared_from_this()](const Error& cancelled) {
      if (cancelled || state_ >= State::kOpen) return;
      Lose(StrFormat("%s within %s", Awaited(), FormatDuration(kOpenTimeout)));
    });
  }

  void Connect(const HostFinder::Addresses& addresses, uint16_t port) {
    if (state_ != State::kFinding) return;
    if (!addresses.ok()) return Lose(std::string(MessageOf(addresses.status())));
    state_ = State::kConnecting;
    ConnectToFirst(*addresses, port);
  }

  void Greet() {
    state_ = State::kGreeting;
    std::ignore = socket_.set_option(Tcp::no_delay(true), ignored_);
    Write();
    Read();
  }

  // The write waits for the handlers that are ready, so that what they send shares it.
  void Send(std::string bytes) {
    if (state_ > State::kOpen) return;
    if (!unsent_.empty()) {
      unsent_ += bytes;
      return;
    }
    unsent_ = std::move(bytes);
    asio::post(socket_.get_executor(), [this, self = shared_from_this()] { Write(); });
  }

  // Reads on until the other end closes too, since closing with bytes unread would reset the
  // connection, and lose the last that were sent.
  void Close() {
    if (state_ > State::kOpen) return;
    if (state_ < State::kGreeting) return Drop();
    state_ = State::kClosing;
    deadline_.expires_after(kCloseTimeout);
    deadline_.async_wait([this, self = shared_from_this()](const Error&) { Drop(); });
    Write();
  }

  // Ends it at once, and in silence.
  void Drop() {
    if (std::exchange(state_, State::kGone) == State::kGone) return;
    std::ignore = socket_.close(ignored_);
    deadline_.cancel();
    owner_.Gone(id_);
  }

  std::string remote_host() {
    const std::string host = socket_.remote_endpoint(ignored_).address().to_string();
    return host.starts_with("::ffff:") ? host.substr(host.rfind(':') + 1) : host;
  }

 private:
  enum class State : uint8_t { kFinding, kConnecting, kGreeting, kOpen, kClosing, kGone };

  std::string_view Awaited() const {
    if (state_ == State::kFinding) return "cannot find the host";
    if (state_ == State::kConnecting) return "cannot connect";
    return "connected, but no Terse node answered";
  }

  // Asio's own loop gives up, and hides why, at an address for which it cannot open a socket.
  void ConnectToFirst(std::vector<std::string> addresses, uint16_t port) {
    const Tcp::endpoint first(asio::ip::make_address(addresses.front(), ignored_), port);
    addresses.erase(addresses.begin());
    std::ignore = socket_.close(ignored_);
    socket_.async_connect(first, [this, self = shared_from_this(), rest = std::move(addresses),
                                  port](const Error& error) {
      if (state_ != State::kConnecting) return;
      if (!error) return Greet();
      if (!rest.empty()) return ConnectToFirst(rest, port);
      Lose(StrFormat("cannot connect: %s", error.message()));
    });
  }

  void Read() {
    input_.resize(tls_.established() ? kReadBytes : kHandshakeReadBytes);
    socket_.async_read_some(asio::buffer(input_),
                            [this, self = shared_from_this()](const Error& error, size_t count) {
                              if (error) return EndOfInput(error);
                              if (state_ <= State::kOpen) Take({input_.data(), count});
                              if (state_ != State::kGone) Read();
                            });
  }

  void Take(std::string_view arrived) {
    plain_.clear();
    const Status outcome = tls_.Decrypt(arrived, plain_);
    if (state_ == State::kGreeting) {
      if (tls_.established()) state_ = State::kOpen;
      Write();
      if (state_ == State::kOpen) owner_.Opened(id_);
    }
    if (state_ == State::kOpen && !plain_.empty()) owner_.Received(id_, plain_);
    if (state_ > State::kOpen || outcome.ok()) return;
    owner_.Closed(id_, outcome);
    Close();  // An alert tells the other end why.
  }

  void EndOfInput(const Error& error) {
    if (state_ == State::kGreeting) return Lose("connected, but no Terse node answered");
    if (error != asio::error::eof) return Lose(StrFormat("connection lost: %s", error.message()));
    Lose("the other node closed the connection");
  }

  // A failed write is left for the read to find, after whatever arrived before it.
  void Write() {
    if (state_ == State::kGone || !output_.empty()) return;
    if (tls_.established() && !unsent_.empty()) tls_.Encrypt(std::exchange(unsent_, {}));
    output_ = tls_.TakeOutput();
    if (output_.empty()) {
      if (state_ == State::kClosing) {
        std::ignore = socket_.shutdown(Tcp::socket::shutdown_send, ignored_);
      }
      return;
    }
    asio::async_write(socket_, asio::buffer(output_),
                      [this, self = shared_from_this()](const Error&, size_t) {
                        output_.clear();
                        Write();
                      });
  }

  void Lose(const std::string& why) {
    if (state_ <= State::kOpen) owner_.Closed(id_, Unavailable(why));
    Drop();
  }

  const ConnectionId id_;
  Owner& owner_;
  Tcp::socket socket_;
  asio::steady_timer deadline_;
  TlsSession tls_;
  State state_ = State::kFinding;
  std::string input_;   // What the socket reads into.
  std::string plain_;   // The same, decrypted.
  std::string unsent_;  // Not yet encrypted.
  std::string output_;  // What the socket is writing.
  Error ignored_;
};

class TlsNetwork final : public Network, private Connection::Owner {
 public:
  explicit TlsNetwork(TlsContext tls) : tls_(std::move(tls)) {}
  ~TlsNetwork() override { Stop(); }  // NOLINT(*-exception-escape): only if out of memory.

  // Accepting is the same for both families, so one protocol stands for either.
  Status Listen(Descriptor socket) {
    Error error;
    std::ignore = acceptor_.assign(Tcp::v6(), socket.get(), error);
    if (error) return Unavailable(StrFormat("cannot listen for nodes: %s", error.message()));
    socket.Release();
    return OkStatus();
  }

  void Start(Network::Listener& listener) override {
    listener_ = &listener;
    thread_ = std::thread([this] {
      BecomeUnhurriedThread("cluster");
      Accept();
      loop_.run();
    });
  }

  void Stop() override {
    loop_.stop();
    if (thread_.joinable()) thread_.join();
    if (std::exchange(stopped_, true)) return;
    Error ignored;
    std::ignore = acceptor_.close(ignored);
    for (const auto& [id, connection] : std::exchange(connections_, {})) connection->Drop();
    inbox_->Close();
    loop_.shutdown();
  }

  ConnectionId Dial(const Member& member) override {
    const ConnectionId id = ++last_id_;
    if (stopped_) return id;
    Add(id, Tcp::socket(loop_), Role::kDialler);
    finder_.Find(member.host, [this, id, port = member.port](const HostFinder::Addresses& found) {
      if (const auto connection = Find(id)) connection->Connect(found, port);
    });
    return id;
  }

  void Send(ConnectionId id, std::string bytes) override {
    if (const auto connection = Find(id)) connection->Send(std::move(bytes));
  }

  void Close(ConnectionId id) override {
    if (const auto connection = Find(id)) connection->Close();
  }

  void Post(Task task) override { inbox_->Post(std::move(task)); }

  void After(Duration delay, Task task) override {
    if (stopped_) return;
    auto owned = std::make_unique<asio::steady_timer>(loop_, delay);
    asio::steady_timer& timer = *owned;
    timer.async_wait(
        [owned = std::move(owned), task = std::move(task)](const Error&) mutable { task(); });
  }

 private:
  struct Loop : asio::io_context {
    Loop() : io_context(/*concurrency_hint=*/1) {}
    using io_context::shutdown;  // Destroys the pending handlers, unrun.
  };

  Connection& Add(ConnectionId id, Tcp::socket socket, Role role) {
    Connection::Owner& owner = *this;
    const auto connection = std::make_shared<Connection>(id, std::move(socket), tls_, role, owner);
    connections_.emplace(id, connection);
    connection->Begin();
    return *connection;
  }

  std::shared_ptr<Connection> Find(ConnectionId id) const {
    const auto found = connections_.find(id);
    return found == connections_.end() ? nullptr : found->second;
  }

  void Accept() {
    acceptor_.async_accept([this](const Error& error, Tcp::socket socket) {
      if (error) {
        Warn(StrFormat("cannot accept a node's connection: %s", error.message()));
        return After(kAcceptPause, [this] { Accept(); });
      }
      Admit(std::move(socket));
      Accept();
    });
  }

  void Admit(Tcp::socket socket) {
    if (strangers_.size() == kMaxStrangers) Find(strangers_.begin()->first)->Drop();
    const ConnectionId id = ++last_id_;
    Connection& connection = Add(id, std::move(socket), Role::kAcceptor);
    strangers_.emplace(id, connection.remote_host());
    connection.Greet();
  }

  void Warn(const std::string& message) {
    if (warned_.empty()) After(kWarningPeriod, [this] { warned_.clear(); });
    if (warned_.size() < kMaxWarnings && warned_.insert(message).second) LogWarning(message);
  }

  void Opened(ConnectionId id) override {
    strangers_.erase(id);
    listener_->Opened(id);
  }

  void Received(ConnectionId id, std::string_view bytes) override {
    listener_->Received(id, bytes);
  }

  // Port scans and health checks end here too, and are not worth a warning.
  void Closed(ConnectionId id, const Status& why) override {
    const auto stranger = strangers_.find(id);
    if (stranger == strangers_.end()) return listener_->Closed(id, why);
    if (!absl::IsUnauthenticated(why)) return;
    Warn(StrFormat("refused a node at %s: %s", stranger->second, MessageOf(why)));
  }

  void Gone(ConnectionId id) override {
    strangers_.erase(id);
    connections_.erase(id);
  }

  const TlsContext tls_;
  Loop loop_;
  Tcp::acceptor acceptor_{loop_};
  const std::shared_ptr<Inbox> inbox_ =
      std::make_shared<Inbox>([this] { asio::post(loop_, [this] { inbox_->RunAll(); }); });
  HostFinder finder_{inbox_};
  Network::Listener* listener_ = nullptr;
  absl::flat_hash_map<ConnectionId, std::shared_ptr<Connection>> connections_;
  absl::btree_map<ConnectionId, std::string> strangers_;  // Where each is from; oldest first.
  absl::flat_hash_set<std::string> warned_;
  ConnectionId last_id_ = 0;
  bool stopped_ = false;  // A task's destructor may still call the network.
  std::thread thread_;
};

}  // namespace

StatusOr<std::unique_ptr<Network>> OpenTlsNetwork(Descriptor listener,
                                                  const std::string& secret_file) {
  TERSE_ASSIGN(std::vector<SharedKey> keys, ReadSecrets(secret_file));
  TERSE_ASSIGN(TlsContext tls, TlsContext::Make(std::move(keys)));
  auto network = std::make_unique<TlsNetwork>(std::move(tls));
  TERSE_TRY(network->Listen(std::move(listener)));
  return network;
}

}  // namespace terse::cluster
