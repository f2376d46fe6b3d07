#include "terse/base/files.h"

#include <fcntl.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>

namespace terse {
namespace {

bool WriteAndSync(const std::string& path, std::string_view contents) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file.valid()) return false;
  while (!contents.empty()) {
    const ssize_t written = write(file.get(), contents.data(), contents.size());
    if (written < 0) return false;
    contents.remove_prefix(written);
  }
  return fsync(file.get()) == 0;
}

bool SyncParent(const std::string& path) {
  const std::filesystem::path parent = std::filesystem::path(path).parent_path() / ".";
  const Descriptor directory(open(parent.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return directory.valid() && fsync(directory.get()) == 0;
}

}  // namespace

StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid() && errno == ENOENT) return NotFound(path + " does not exist");
  if (!file.valid()) return SystemError("cannot read " + path);
  std::string contents;
  std::array<char, 65536> chunk{};
  while (contents.size() <= max_bytes) {
    const ssize_t count = read(file.get(), chunk.data(), chunk.size());
    if (count < 0) return SystemError("cannot read " + path);
    if (count == 0) return contents;
    contents.append(chunk.data(), count);
  }
  return TooLarge(StrFormat("%s is larger than %d bytes", path, max_bytes));
}

Status ReplaceFile(const std::string& path, std::string_view contents) {
  const std::string draft = path + ".tmp";
  unlink(draft.c_str());
  if (WriteAndSync(draft, contents) && rename(draft.c_str(), path.c_str()) == 0 &&
      SyncParent(path)) {
    return OkStatus();
  }
  Status failure = SystemError("cannot write " + path);
  unlink(draft.c_str());
  return failure;
}

}  // namespace terse
