// The directory that holds everything one node stores.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "terse/base/files.h"
#include "terse/base/status.h"

namespace terse::store {

inline constexpr uint64_t kFormatVersion = 1;

// While it lives, no other process can open the same directory.
class DataDirectory {
 public:
  // Creates the directory if need be. One that is in use, or has a newer format, is refused
  // without a byte of it being changed.
  static StatusOr<DataDirectory> Open(const std::string& given_path);

  std::string PathOf(std::string_view name) const { return StrFormat("%s/%s", path_, name); }
  std::string database_path() const { return PathOf("db"); }
  // Once the store has been opened. It stays the same across restarts and moves within a file
  // system, and differs for any copy of the files, even one that is put back in their place.
  StatusOr<std::string> Fingerprint() const;

 private:
  DataDirectory(std::string path, Descriptor lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  Status CheckFormat() const;

  std::string path_;
  Descriptor lock_;
};

}  // namespace terse::store
