// Listing links, newest first, and the indexes for it: the links with a tag, those that `reuse`
// would take for one another, and the displaced. Deleted links are in none.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "terse/links/catalog.h"
#include "terse/store/reader.h"

namespace terse::links {

// The link's keys in Table::kScans.
std::vector<std::string> ScanKeysOf(const Link& link);

std::vector<Link> ListDisplaced(store::Reader& reader, size_t limit);

// Whether the two have the same owner, destination and options, whatever their names.
bool Interchangeable(const Link& a, const Link& b);
// The newest link that is interchangeable with `wanted` and has a generated code of `length`. Short
// codes grow as the installation does, so any that is not private may also be longer.
std::optional<Link> FindReusable(store::Reader& reader, const Link& wanted, size_t length);

}  // namespace terse::links
