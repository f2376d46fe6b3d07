// Who belongs to the cluster: the configured nodes, less those that a replicated record removes.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "terse/cluster/options.h"
#include "terse/store/transaction.h"

namespace terse::cluster {

using Slots = std::bitset<store::kSlots>;

// The numbers are stored.
enum class Membership : uint8_t {
  kMember,
  kFenced,   // No node listens to it, but some may have entries of its that others lack.
  kSettled,  // Every region has all that is left of it, and its claims are over.
};

Membership ReadMembership(store::Reader& reader, std::string_view name);
void SetMembership(store::Transaction& transaction, const Member& member, Membership membership);

class Roster {
 public:
  struct Removed {
    Member member;  // Without its address, since it may have left the configuration.
    Membership membership{};
  };

  static Roster Read(store::Reader& reader, const Options& options);

  Membership Of(std::string_view name) const;
  bool Has(const Member& member) const { return Of(member.name) == Membership::kMember; }
  bool IsVoter(const Member& member) const { return member.slot && Has(member); }
  const Slots& voters() const { return voters_; }
  bool IsMajority(const Slots& slots) const { return (slots & voters_).count() >= majority(); }
  size_t majority() const { return (voters_.count() / 2) + 1; }
  // The slots of the regions that are fenced and not yet settled.
  const Slots& unsettled() const { return unsettled_; }
  const std::map<std::string, Removed, std::less<>>& removed() const { return removed_; }

 private:
  std::map<std::string, Removed, std::less<>> removed_;
  Slots voters_;
  Slots unsettled_;
};

}  // namespace terse::cluster
