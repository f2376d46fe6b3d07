// Two links with one name, as only an operator's mistake makes them.
#include <catch2/catch.hpp>

#include "support/shipping.h"
#include "support/store_links.h"

namespace terse::links {
namespace {

using namespace std::chrono_literals;
using testing::LinkRig;
using testing::Must;

struct Region : LinkRig {
  explicit Region(uint8_t slot) {
    storage.options.node = storage.options.slot = slot;
    storage.clock.Advance(slot * 1s);
    Restart();
  }
  void Take(Region& other) { testing::Ship(other.storage.store(), storage.store()); }
  Conflicts conflicts() { return Must(service().ListConflicts(10)); }
};

TEST_CASE("The earlier link keeps a name everywhere, and the later is kept too", "[links]") {
  Region early(1);
  Region late(2);
  Must(early.Create(LinkRig::To("https://early.example/", "Sale")));
  const Link loser = Must(late.Create(LinkRig::To("https://late.example/", "sale")));
  CHECK(late.Visit("sale") == "https://late.example/");
  const std::string derived = StrFormat("sale~%x", loser.id);

  // Both rename it on their own, or one learns of that from the other.
  const std::vector<std::string> before = testing::EncodedLog(late.storage.store());
  late.Take(early);
  if (GENERATE(true, false)) Must(testing::Replay(early.storage.store(), before));
  early.Take(late);
  late.Take(early);

  for (Region* region : {&early, &late}) {
    CHECK(region->Visit("sale") == "https://early.example/");
    CHECK(region->Visit(derived) == "https://late.example/");
    CHECK(region->List().size() == 2);
    CHECK(region->conflicts().count == 1);
    CHECK(region->conflicts().newest.at(0).name == derived);
  }

  Must(early.Delete(derived));
  late.Take(early);
  CHECK(late.conflicts().count == 0);
  CHECK(late.conflicts().newest.empty());
  CHECK(late.Visit("sale") == "https://early.example/");
}

TEST_CASE("A live link is not dropped for a later generation of its name", "[links]") {
  Region busy(1);
  Region away(2);
  Must(busy.Create(LinkRig::To("https://first.example/", "sale")));
  Must(busy.Delete("sale"));
  Must(busy.Create(LinkRig::To("https://second.example/", "sale")));
  const Link loser = Must(away.Create(LinkRig::To("https://away.example/", "sale")));
  busy.Take(away);
  away.Take(busy);
  for (Region* region : {&busy, &away}) {
    CHECK(region->Visit("sale") == "https://second.example/");
    CHECK(region->Visit(StrFormat("sale~%x", loser.id)) == "https://away.example/");
  }
}

TEST_CASE("In a cluster, an alias only stands in for what could be a new code", "[links]") {
  Region region(1);
  Must(region.Create(LinkRig::To("https://alias.example/", "sale2031")));
  Resolver resolver(region.storage.store(), region.hot_map(), region.readers(), true);
  const auto is_provisional = [&resolver](std::string_view name, bool caught_up) {
    testing::Pending<bool> pending;
    auto loaded = [done = pending.Callback()](const StatusOr<Route>& route) mutable {
      done(route.value().provisional);
    };
    resolver.Load(name, std::move(loaded), caught_up);
    return pending.Await();
  };
  CHECK(is_provisional("Sale2031", false));
  CHECK(region.hot_map().statistics().entries == 0);
  CHECK_FALSE(is_provisional("Sale2031", true));
  CHECK(region.hot_map().statistics().entries == 1);
  CHECK_FALSE(is_provisional("sale2031", false));
  CHECK_FALSE(is_provisional("SALE2031", false));
  region.readers().Stop();
}

}  // namespace
}  // namespace terse::links
