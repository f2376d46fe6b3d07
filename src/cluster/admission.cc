#include "cluster/admission.h"

#include <algorithm>

#include "cluster/channel.h"
#include "terse/base/text.h"

namespace terse::cluster {
namespace {

uint64_t WireSlotOf(const Member& member) { return member.slot ? *member.slot + 1 : 0; }

std::string DescribeSlot(uint64_t slot) {
  return slot == 0 ? "no slot" : StrFormat("slot %d", slot - 1);
}

Status CheckName(const Local& local, const Hello& hello, const Member* dialled) {
  const std::string& own = local.self.name;
  if (hello.name == own) return Invalid(StrFormat("two nodes have the name %s", own));
  const bool wrong_here = !hello.addressee.empty() && hello.addressee != own;
  if (wrong_here || (dialled != nullptr && dialled->name != hello.name)) {
    return Invalid(StrFormat("the node at the address of %s has the name %s",
                             wrong_here ? Printable(hello.addressee) : dialled->name,
                             wrong_here ? own : Printable(hello.name)));
  }
  return OkStatus();
}

Status CheckSlot(const Local& local, const Hello& hello) {
  const std::string name = Printable(hello.name);
  for (const Member& other : local.options.nodes) {
    if (other.name != hello.name && local.standing().roster.IsVoter(other) &&
        WireSlotOf(other) == hello.slot) {
      return Invalid(
          StrFormat("%s and %s both have %s", name, other.name, DescribeSlot(hello.slot)));
    }
  }
  const auto member = std::ranges::find(local.options.nodes, hello.name, &Member::name);
  if (member == local.options.nodes.end()) {
    return Invalid(StrFormat("%s is not in the configuration of %s", name, local.self.name));
  }
  if (WireSlotOf(*member) == hello.slot) return OkStatus();
  return Invalid(StrFormat("%s has %s in its own configuration, and %s in that of %s", name,
                           DescribeSlot(hello.slot), DescribeSlot(WireSlotOf(*member)),
                           local.self.name));
}

}  // namespace

Hello Greet(const Local& local, const Member* dialled) {
  return {.name = local.self.name,
          .slot = WireSlotOf(local.self),
          .addressee = dialled != nullptr ? dialled->name : "",
          .epoch = local.origin().epoch,
          .cluster = local.standing().cluster,
          .empty = local.standing().empty};
}

Status CheckHello(const Local& local, const Hello& hello, const Member* dialled) {
  if (hello.oldest_protocol > kNewestProtocol || hello.newest_protocol < kOldestProtocol) {
    return Invalid(StrFormat(
        "%s speaks protocol versions %d to %d, and %s %d to %d: upgrade one release at a time",
        Printable(hello.name), hello.oldest_protocol, hello.newest_protocol, local.self.name,
        kOldestProtocol, kNewestProtocol));
  }
  if (!local.usable())
    return Unavailable(StrFormat("%s cannot write to its disk", local.self.name));
  TERSE_TRY(CheckName(local, hello, dialled));
  TERSE_TRY(CheckSameCluster(hello.cluster, local.standing().cluster));
  if (local.standing().roster.Of(hello.name) != Membership::kMember) {
    return Forbidden(StrFormat("%s was removed from the cluster; to join again, it must be empty",
                               Printable(hello.name)));
  }
  return CheckSlot(local, hello);
}

}  // namespace terse::cluster
