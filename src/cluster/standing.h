// What a node's own store says of its place in the cluster.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/roster.h"
#include "terse/store/change_log.h"
#include "terse/store/transaction.h"

namespace terse::cluster {

// A store is empty until it founds a cluster or has taken one whole snapshot.
bool IsEmpty(store::Reader& reader);
// Tells one cluster from another. 0 for an empty store that has not begun to fill.
uint64_t ReadClusterId(store::Reader& reader);
void BeginFilling(store::Transaction& transaction, uint64_t cluster);
void EndFilling(store::Transaction& transaction);

// A store owes the entries that some of its records may reflect, but that it does not have. A
// snapshot that is under way, or was cut off, leaves it so.
store::Frontier ReadOwed(store::Reader& reader);
void Owe(store::Transaction& transaction, const store::Frontier& more);
void Forgive(store::Transaction& transaction);

// A store is trusted while it has forgotten nothing that it told another node. A copy never is,
// since its fingerprint differs.
void Trust(store::Transaction& transaction, std::string_view fingerprint);
void Distrust(store::Transaction& transaction);
// Whether it is trusted and owes nothing, so that its log can back up whatever it says.
bool IsSound(store::Reader& reader, std::string_view fingerprint);

// The other regions, as configured when the node was last connected to any.
std::vector<std::string> ReadOtherRegions(store::Reader& reader);
void SaveOtherRegions(store::Transaction& transaction, const std::vector<std::string>& names);

struct Standing {
  static Standing Read(store::Reader& reader, const Options& options, std::string_view fingerprint);

  store::LogIndex index = 0;
  store::LogIndex trimmed = 0;
  uint64_t cluster = 0;
  bool empty = false;
  bool sound = false;
  bool awaits_adoption = false;
  store::Frontier has;
  store::Frontier floor;
  Roster roster;
};

}  // namespace terse::cluster
