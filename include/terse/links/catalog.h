// Reading links within a caller's own read of the store.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "terse/base/bytes.h"
#include "terse/base/page.h"
#include "terse/links/link.h"
#include "terse/store/reader.h"

namespace terse::links {

// The key of a link's record. Inverted, so that a scan meets the newest links first.
inline std::string KeyOf(LinkId id) { return Fixed64(~id); }
inline LinkId IdIn(std::string_view key) { return ~ByteReader(key).Fixed64(); }

// Nothing if there is none, or it is deleted.
std::optional<Link> ReadLink(store::Reader& reader, LinkId id);
// Newest first.
Page<Link> ListLinks(store::Reader& reader, const std::optional<std::string>& tag,
                     const PageRequest& request);
// Oldest first.
std::vector<LinkId> IdsWithTag(store::Reader& reader, std::string_view tag);

}  // namespace terse::links
