// Finding links by name. The index maps a folded name to the links whose names fold to it, nearly
// always one, so a single read answers both an exact and a case-insensitive lookup.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "links/stored_link.h"
#include "terse/store/transaction.h"

namespace terse::links {

// The link or tombstone that `name` leads to: one with exactly that name, or else an alias.
std::optional<StoredLink> FindByName(store::Reader& reader, std::string_view name);

// Every link and tombstone that stands in the way of `alias`.
std::vector<StoredLink> FindClaimants(store::Reader& reader, std::string_view alias);

// Adds a new link in place of its name's earlier generations.
void AddToNameIndex(store::Transaction& transaction, const Link& link);

}  // namespace terse::links
