// Browsers that follow short links. `links` must outlive the traffic made from it.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "load/links.h"
#include "load/load.h"

namespace terse::bench {

struct VisitStyle {
  bool in_turn = false;  // Each link once before any again, instead of by Zipf popularity.
  bool close = false;    // Asks the server to close the connection.
  std::string_view constant_location = {};  // If set, expected in place of each link's URL.
  uint64_t stranger_every = 0;  // If set, one visit in this many has a new agent and referrer.
};

// Each must get a 302 with the exact Location.
std::unique_ptr<Traffic> Visits(std::span<const Link> links, VisitStyle style = {});

// A scan: each request is for a new code that is not among `links`, and must get a 404.
std::unique_ptr<Traffic> UnknownVisits(std::span<const Link> links);

}  // namespace terse::bench
