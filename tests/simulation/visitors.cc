#include "simulation/visitors.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "terse/store/change_log.h"

namespace terse::simulation {

void Visitors::Click(Node& node) {
  ClickSegment& noted = history_.segments.emplace_back();
  noted.promise.maker = node.machine().place;
  const auto quarter = std::chrono::floor<clicks::Quarters>(node.machine().clock.Now());
  clicks::Segment segment{quarter, node.name(), {}, {}};
  clicks::Click click{};
  click.link = history_.segments.size();
  click.region = clicks::kFirstFreeName;
  segment.clicks.push_back(click);
  if (!history_.writes.empty()) {
    click.link = noted.also_clicked = world_.dice.Pick(history_.writes).link.id;
    segment.clicks.push_back(click);
  }
  world_.Trace("%s publishes segment %d", node.name(), history_.segments.size());
  world_.Count(Event::kSegment);
  Publish(node, node.NextSegmentId(), segment.Encode(scratch_), noted);
}

void Visitors::Publish(Node& node, clicks::SegmentId id, store::Record record,
                       ClickSegment& noted) {
  auto plan = [&node, id, record](store::Transaction& transaction) -> StatusOr<store::Position> {
    transaction.Publish(store::Kind::kClickSegment, id.Encode(), record);
    const store::Origin origin = node.store().origin();
    return store::Position{origin, ReadFrontier(transaction).LastOf(origin) + 1};
  };
  auto done = [this, &node, id, record = std::move(record),
               &noted](const StatusOr<store::Position>& stored) {
    if (stored.ok() && !noted.durable_at) noted.durable_at = *stored;
    if (stored.ok() && !world_.dice.OneIn(6)) return;
    auto repeat = [this, &node, id, record, &noted] {
      if (!node.serving()) return;
      world_.Count(Event::kRepeatedSegment);
      Publish(node, id, record, noted);
    };
    node.After(world_.dice.Between(100ms, 1500ms), node.Expect("a segment", std::move(repeat)));
  };
  node.store().Write(store::Ack::kDisk, 0, std::move(plan),
                     node.Expect("a segment", std::move(done)));
}

Visitors::Source Visitors::Survey(Node& node, const Machine& region) {
  Disk::View there = region.disk.Durable();
  Disk::View here = node.machine().disk.Latest();
  Source source{region.place,
                fleet_.wires().closures(node.machine().place, region.place),
                ReadFrontier(there),
                {}};
  if (ReadFrontier(here).Covers(source.durable)) return source;
  for (const Write& write : history_.writes) {
    if (write.promise.maker == region.place && !write.IsIn(here) && write.IsIn(there)) {
      source.writes.push_back(&write);
    }
  }
  return source;
}

void Visitors::CatchUp(Node& node) {
  if (node.cluster() == nullptr) return;
  node.cluster()->Describe([this, &node](const cluster::Report& report) {
    std::vector<Source> sources;
    for (const cluster::PeerReport& peer : report.peers) {
      if (peer.member.slot && peer.state == cluster::PeerState::kUp) {
        sources.push_back(Survey(node, fleet_[peer.member.port]));
      }
    }
    world_.Trace("%s catches up", node.name());
    node.cluster()->CatchUp(node.Expect("CatchUp", [this, &node, sources](const Status& status) {
      world_.Trace("%s has caught up: %s", node.name(), status.ToString());
      if (!status.ok() || world_.scenario.reckless) return;
      for (const Source& source : sources) CheckCaughtUp(node, source);
    }));
  });
}

void Visitors::CheckCaughtUp(Node& node, const Source& source) {
  Disk::View here = node.machine().disk.Latest();
  if (!source.writes.empty()) world_.Count(Event::kCatchUp);
  const auto lacked =
      std::ranges::find_if(source.writes, [&](const Write* write) { return !write->IsIn(here); });
  if (lacked == source.writes.end() && ReadFrontier(here).Covers(source.durable)) return;
  // The round may have ended because the connection is about to.
  node.After(0ms, [this, &node, source,
                   what = lacked != source.writes.end() ? (*lacked)->Describe() : "an entry"] {
    if (fleet_.wires().closures(node.machine().place, source.place) != source.closures) return;
    world_.Break("no false 404: %s caught up without %s, which %s had", node.name(), what,
                 fleet_[source.place].name());
  });
}

void Visitors::Verify(Node& node) {
  if (node.cluster() == nullptr) return;
  auto done = [this, &node](const StatusOr<cluster::Verification>& verified) {
    const auto answered = [](const cluster::Checksum& sum) { return sum.error.empty(); };
    if (!verified.ok() || !std::ranges::all_of(verified->nodes, answered)) return;
    world_.Count(Event::kVerify);
    if (verified->agreed() || world_.scenario.reckless) return;
    world_.Break("verify raises no false alarm: it did at %s", node.name());
  };
  world_.Trace("%s verifies", node.name());
  node.cluster()->Verify(node.Expect("Verify", done));
}

}  // namespace terse::simulation
