// Claims as records. Each slot has a fixed set of lanes, and a lane holds one claim at a time: the
// names that its node wants. Writing to it again ends that claim. So claims leave no tombstones,
// and a node that was away for years learns from a snapshot which are over.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "terse/cluster/claimant.h"
#include "terse/store/transaction.h"

namespace terse::cluster {

struct Lane {
  static std::optional<Lane> FromKey(std::string_view key);
  std::string Key() const;
  bool operator==(const Lane&) const = default;

  uint8_t slot = 0;
  uint16_t number = 0;
};

struct Claim {
  store::Stamp stamp = 0;         // Tells it from the lane's other claims.
  std::vector<std::string> keys;  // Empty once it is over.
};

Claim ReadClaim(store::Reader& reader, Lane lane);
store::Stamp OpenClaim(store::Transaction& transaction, Lane lane, std::span<const Name> names);
void CloseClaim(store::Transaction& transaction, Lane lane);
std::vector<Lane> ListOpenLanes(store::Reader& reader, uint8_t slot);
// Every open claim on a name.
std::vector<Lane> ListClaimants(store::Reader& reader, std::string_view key);

// Keeps the index from names to their lanes.
class ClaimIndexer final : public store::Indexer {
 public:
  void Update(store::Transaction& transaction, std::string_view key, const store::Record* before,
              const store::Record& after) override;
  void Reset(store::Reader& /*reader*/) override {}
};

}  // namespace terse::cluster
