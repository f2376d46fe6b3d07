#include "host/files.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include <cstdlib>
#include <fstream>

#include "terse/base/text.h"

namespace terse::bench {

Status WriteFile(const Path& path, std::string_view content) {
  std::ofstream file(path);
  file << content << std::flush;
  return file ? OkStatus() : SystemError("writing " + path.string());
}

StatusOr<std::string> ReadLabelled(const Path& path, std::string_view label) {
  TERSE_ASSIGN(const std::string content, ReadText(path));
  for (const std::string_view line : Split(content, '\n')) {
    if (line.starts_with(label)) return std::string(Trim(line.substr(line.find(':') + 1)));
  }
  return NotFound(StrFormat("%s has no %s", path.string(), label));
}

StatusOr<uint64_t> ReadLabelledBytes(const Path& path, std::string_view label) {
  TERSE_ASSIGN(const std::string value, ReadLabelled(path, label));
  const auto kibibytes = ParseUnsigned(value.substr(0, value.find(' ')));
  if (!kibibytes) return Malformed(StrFormat("%s is not a size: %s", label, Quote(value)));
  return *kibibytes * 1024;
}

uint64_t BytesUnder(const Path& folder) {
  uint64_t bytes = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) bytes += entry.file_size();
  }
  return bytes;
}

StatusOr<std::unique_ptr<TempFolder>> TempFolder::Create(const Path& parent) {
  struct statfs system = {};
  if (statfs(parent.c_str(), &system) != 0) return SystemError("opening " + parent.string());
  if (system.f_type == TMPFS_MAGIC) {
    return Invalid(parent.string() + " is held in memory; give --temp-dir a folder on a disk");
  }
  std::string name = std::filesystem::absolute(parent) / "terse-bench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) return SystemError("creating " + name);
  return std::make_unique<TempFolder>(name);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace terse::bench
