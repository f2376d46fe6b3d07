#include "visitors/scratch_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdlib>

namespace terse::visitors {

ScratchFile::~ScratchFile() {
  if (file_.valid()) unlink(path_.c_str());
}

Status ScratchFile::Create(const std::string& directory) {
  path_ = directory + "/scratch-XXXXXX";
  file_ = Descriptor(mkostemp(path_.data(), O_CLOEXEC));
  return file_.valid() ? OkStatus() : SystemError("cannot create a file in " + directory);
}

Status ScratchFile::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file_.get(), bytes.data(), bytes.size());
    if (written < 0) return SystemError("cannot write " + path_);
    bytes.remove_prefix(written);
  }
  return OkStatus();
}

Status ScratchFile::AppendFile(const std::string& source) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const Descriptor file(open(source.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file.valid() && errno == ENOENT) return NotFound(source + " does not exist");
  struct stat facts = {};
  if (!file.valid() || fstat(file.get(), &facts) != 0) return SystemError("cannot read " + source);
  if (!S_ISREG(facts.st_mode)) return Invalid(source + " is not a regular file");
  std::array<char, 65536> chunk{};
  while (true) {
    const ssize_t count = read(file.get(), chunk.data(), chunk.size());
    if (count < 0) return SystemError("cannot read " + source);
    if (count == 0) return OkStatus();
    TERSE_TRY(Append({chunk.data(), static_cast<size_t>(count)}));
  }
}

}  // namespace terse::visitors
