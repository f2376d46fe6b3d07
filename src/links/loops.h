// Keeping short links from leading in a circle.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "terse/base/status.h"
#include "terse/links/destination.h"
#include "terse/store/reader.h"

namespace terse::links {

class LoopGuard {
 public:
  explicit LoopGuard(std::string_view public_url);

  // Fails if a visitor sent to `location` would come back to the link called `name`, or would pass
  // through more of this installation's links than a browser has patience for.
  Status Check(store::Reader& reader, std::string_view name, bool chosen,
               std::string_view location) const;

 private:
  std::optional<std::string> OwnName(std::string_view location) const;

  WebAddress own_;
};

}  // namespace terse::links
