// Files and folders.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "terse/base/files.h"
#include "terse/base/status.h"

namespace terse::bench {

using Path = std::filesystem::path;

inline StatusOr<std::string> ReadText(const Path& path) { return ReadFile(path, 64 << 20); }
// Unlike ReplaceFile, keeps the owner and lets a server that runs as another user read it.
Status WriteFile(const Path& path, std::string_view content);
// What follows the colon on the line that starts with `label`, in a file like /proc/meminfo.
StatusOr<std::string> ReadLabelled(const Path& path, std::string_view label);
// The same for a value such as "512 kB".
StatusOr<uint64_t> ReadLabelledBytes(const Path& path, std::string_view label);
// The sizes of all regular files under `folder`, added up.
uint64_t BytesUnder(const Path& folder);

// A new folder that only its owner can enter, removed with its content by the destructor.
class TempFolder {
 public:
  // Refuses a `parent` that is held in memory, where fsync would cost nothing.
  static StatusOr<std::unique_ptr<TempFolder>> Create(const Path& parent);

  explicit TempFolder(Path path) : path_(std::move(path)) {}
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace terse::bench
