#include "load/connection.h"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

namespace terse::bench {

Status Connection::Send(size_t count) {
  if (!socket_.valid()) {
    TERSE_ASSIGN(socket_, Connect(port_));
  }
  for (size_t i = 0; i < count; ++i) tickets_.push_back(traffic_->AppendRequest(unsent_));
  std::ranges::reverse(tickets_);
  return Flush();
}

StatusOr<uint64_t> Connection::Poll(std::span<char> scratch) {
  TERSE_TRY(Flush());
  const ssize_t size = recv(socket_.get(), scratch.data(), scratch.size(), 0);
  if (size > 0) {
    received_.append(scratch.data(), static_cast<size_t>(size));
    return CheckReplies();
  }
  if (size < 0 && errno != EAGAIN) return SystemError("receiving");
  if (size == 0 && !tickets_.empty()) return Unavailable("the server closed without a reply");
  if (size == 0) socket_ = {};
  return 0;
}

Status Connection::Flush() {
  if (unsent_.empty()) return OkStatus();
  const ssize_t size = send(socket_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
  if (size < 0) return errno == EAGAIN ? OkStatus() : SystemError("sending");
  unsent_.erase(0, static_cast<size_t>(size));
  return OkStatus();
}

StatusOr<uint64_t> Connection::CheckReplies() {
  std::string_view rest = received_;
  uint64_t total = 0;
  while (!rest.empty()) {
    TERSE_ASSIGN(const std::optional<Reply> reply, TakeReply(rest));
    if (!reply) break;
    if (tickets_.empty()) return WrongReply(*reply, "no further reply");
    TERSE_ASSIGN(const uint64_t units, traffic_->Check(tickets_.back(), *reply));
    tickets_.pop_back();
    total += units;
  }
  received_.erase(0, received_.size() - rest.size());
  return total;
}

}  // namespace terse::bench
