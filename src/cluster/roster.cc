#include "cluster/roster.h"

namespace terse::cluster {
namespace {

using store::Kind;
using store::Record;

constexpr store::Tag kMembershipTag = 8;
constexpr store::Tag kSlotTag = 9;  // Plus one; absent for an edge.

Membership MembershipIn(const Record& record) {
  return static_cast<Membership>(record.GetNumber(kMembershipTag));
}

}  // namespace

Membership ReadMembership(store::Reader& reader, std::string_view name) {
  return MembershipIn(reader.GetRecord(Kind::kRemoval, name).value_or(Record()));
}

void SetMembership(store::Transaction& transaction, const Member& member, Membership membership) {
  const Record earlier = transaction.GetRecord(Kind::kRemoval, member.name).value_or(Record());
  const store::Stamp stamp = transaction.StampAfter(earlier.LatestStamp());
  transaction.Apply(Kind::kRemoval, member.name,
                    Record()
                        .AddNumber(kMembershipTag, static_cast<uint64_t>(membership), stamp)
                        .AddNumber(kSlotTag, member.slot ? *member.slot + 1 : 0, stamp));
}

Roster Roster::Read(store::Reader& reader, const Options& options) {
  Roster roster;
  reader.ScanRecords(Kind::kRemoval, "", [&roster](std::string_view name, const Record& record) {
    if (MembershipIn(record) == Membership::kMember) return true;
    Removed& removed = roster.removed_[std::string(name)];
    removed.member.name = name;
    removed.membership = MembershipIn(record);
    if (const uint64_t slot = record.GetNumber(kSlotTag) - 1; slot < store::kSlots) {
      removed.member.slot = slot;
      if (removed.membership == Membership::kFenced) roster.unsettled_.set(slot);
    }
    return true;
  });
  for (const Member& member : options.nodes) {
    if (roster.IsVoter(member)) roster.voters_.set(*member.slot);
  }
  return roster;
}

Membership Roster::Of(std::string_view name) const {
  const auto found = removed_.find(name);
  return found != removed_.end() ? found->second.membership : Membership::kMember;
}

}  // namespace terse::cluster
