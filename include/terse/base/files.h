// Small files and file descriptors.
#pragma once

#include <unistd.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <absl/functional/function_ref.h>

#include "terse/base/status.h"

namespace terse {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.Release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (valid()) close(fd_);
  }

  bool valid() const { return fd_ >= 0; }
  int get() const { return fd_; }
  int Release() { return std::exchange(fd_, -1); }

 private:
  int fd_ = -1;
};

// NotFound if there is no such file, TooLarge past `max_bytes`.
StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes);

// Replaces the file durably and all at once, with mode 0600.
Status ReplaceFile(const std::string& path, std::string_view contents);
// The same, with what `write` writes to the descriptor.
Status ReplaceFile(const std::string& path, absl::FunctionRef<Status(int fd)> write);

// Durably and with mode 0700, unless it is there already. Its parents are made as usual.
Status MakePrivateDirectory(const std::string& path);

}  // namespace terse
