// A checked request for a link, and what came of it.
#pragma once

#include <cstddef>
#include <optional>

#include "terse/links/link.h"

namespace terse::links {

struct Draft {
  Link link;  // With no id yet, and with a name only if it is chosen.
  std::optional<size_t> length;
  bool reuse = false;
};

}  // namespace terse::links
