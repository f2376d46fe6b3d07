// A private file that has a name only for as long as it takes to open it.
#pragma once

#include <string>
#include <string_view>

#include "terse/base/files.h"
#include "terse/base/status.h"

namespace terse::visitors {

// Unlinked when destroyed.
class ScratchFile {
 public:
  ScratchFile() = default;
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  // Call it once, before the others.
  Status Create(const std::string& directory);
  Status Append(std::string_view bytes);
  // Appends the regular file at `source`. NotFound if there is none.
  Status AppendFile(const std::string& source);
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  Descriptor file_;
};

}  // namespace terse::visitors
