#include "terse/store/data_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>

#include "terse/base/text.h"

namespace terse::store {
StatusOr<DataDirectory> DataDirectory::Open(const std::string& given_path) {
  const std::string path = (std::filesystem::path(given_path) / "").parent_path();
  TERSE_TRY(MakePrivateDirectory(path));
  Descriptor lock(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock.valid()) return SystemError("cannot open the data directory " + path);
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return SystemError("cannot lock the data directory " + path);
    return Unavailable(StrFormat("the data directory %s is in use by another terse process", path));
  }
  DataDirectory directory(path, std::move(lock));
  TERSE_TRY(directory.CheckFormat());
  // Private even where the directory around it was made for everyone to read.
  TERSE_TRY(MakePrivateDirectory(directory.database_path()));
  return directory;
}

// RocksDB writes this file once, and no tool can set a file's time of change.
StatusOr<std::string> DataDirectory::Fingerprint() const {
  const std::string path = PathOf("db/IDENTITY");
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return SystemError("cannot find " + path);
  return StrFormat("%d %d.%d", file.st_ino, file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
}

Status DataDirectory::CheckFormat() const {
  const std::string file = PathOf("FORMAT");
  const StatusOr<std::string> stated = ReadFile(file, 64);
  if (absl::IsNotFound(stated.status())) {
    if (access(database_path().c_str(), F_OK) == 0) {
      return Invalid(
          StrFormat("%s holds a db directory but no FORMAT file, so it is not a data "
                    "directory of terse",
                    path_));
    }
    return ReplaceFile(file, StrFormat("%d\n", kFormatVersion));
  }
  TERSE_TRY(stated.status());
  const uint64_t version = ParseUnsigned(Trim(*stated)).value_or(0);
  if (version == 0) return Corrupt(file + " does not hold a format version");
  if (version > kFormatVersion) {
    return Invalid(
        StrFormat("the data directory %s has format %d, and this terse reads up to "
                  "format %d: run a newer release",
                  path_, version, kFormatVersion));
  }
  return OkStatus();
}

}  // namespace terse::store
