// What browsers send.
#pragma once

#include <string>
#include <vector>

namespace terse::bench {

// The header lines of a few thousand visitors, with varied user agents, languages and referrers.
// Each line ends in CRLF. Connection and the empty line are left to the caller.
const std::vector<std::string>& VisitorHeaders();

}  // namespace terse::bench
