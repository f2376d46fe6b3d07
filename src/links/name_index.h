// Finding links by name. The index maps a folded name to the links whose names fold to it, nearly
// always one, so a single read answers both an exact and a case-insensitive lookup.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "links/stored_link.h"
#include "terse/store/transaction.h"

namespace terse::links {

// What the index, and a claim, know every spelling of `name` by.
std::string NameKey(std::string_view name);

// The link or tombstone that `name` leads to: one with exactly that name, or else an alias.
std::optional<StoredLink> FindByName(store::Reader& reader, std::string_view name);

// Every link and tombstone that stands in the way of `alias`.
std::vector<StoredLink> FindClaimants(store::Reader& reader, std::string_view alias);

// Of links that compete for a name, the latest generation has it, and within that the earliest
// link; but a tombstone takes nothing from a live link of an earlier generation. A live link that
// loses is displaced. That takes an operator's mistake, such as two halves
// of a cluster that each removed the other.
void AddToNameIndex(store::Transaction& transaction, const Link& link, const store::Record& record);
void RemoveFromNameIndex(store::Transaction& transaction, const Link& link);

}  // namespace terse::links
