#include "terse/base/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>

namespace terse {
namespace {

Status WriteAll(int fd, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(fd, contents.data(), contents.size());
    if (written < 0) return SystemError("cannot write");
    contents.remove_prefix(written);
  }
  return OkStatus();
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
  return ReplaceFile(path, [contents](int fd) { return WriteAll(fd, contents); });
}

Status ReplaceFile(const std::string& path, absl::FunctionRef<Status(int fd)> write) {
  const std::string draft = path + ".tmp";
  unlink(draft.c_str());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file.valid()) return SystemError("cannot write " + path);
  Status outcome = write(file.get());
  if (outcome.ok() &&
      (fsync(file.get()) != 0 || rename(draft.c_str(), path.c_str()) != 0 || !SyncParent(path))) {
    outcome = SystemError("cannot write");
  }
  if (!outcome.ok()) unlink(draft.c_str());
  return Within(path, outcome);
}

Status MakePrivateDirectory(const std::string& path) {
  const std::filesystem::path directory = (std::filesystem::path(path) / "").parent_path();
  std::error_code reported_below;
  std::filesystem::create_directories(directory.parent_path(), reported_below);
  if (mkdir(directory.c_str(), 0700) == 0 ? SyncParent(directory) : errno == EEXIST)
    return OkStatus();
  return SystemError("cannot create the directory " + path);
}

}  // namespace terse
