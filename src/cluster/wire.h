// Messages as bytes.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "cluster/messages.h"
#include "terse/base/status.h"
#include "terse/base/units.h"

namespace terse::cluster {

// Above the largest log entry that a request can make.
inline constexpr size_t kMaxMessageBytes = 256 * kMiB;

// Compressed, where that is worth it.
std::string Frame(Message message);

class FrameReader {
 public:
  void Feed(std::string_view bytes);
  // Nothing until a whole message has arrived. After an error the stream is useless.
  StatusOr<std::optional<Message>> Next();

 private:
  std::string buffer_;
  size_t used_ = 0;
};

}  // namespace terse::cluster
