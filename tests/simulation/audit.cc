#include "simulation/audit.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/escaping.h>

#include "links/name_index.h"
#include "terse/links/name.h"

namespace terse::simulation {
namespace {

using links::StoredLink;
using store::Kind;

using Records = std::map<std::pair<Kind, std::string>, std::string>;
using Links = std::map<links::LinkId, StoredLink>;

Records RecordsOf(Node& node) {
  Records records;
  std::string place;
  node.machine().disk.Latest().ScanEveryRecord(
      place, [&](Kind kind, std::string_view key, std::string_view record) {
        records.emplace(std::pair(kind, key), record);
        return true;
      });
  return records;
}

Links LinksIn(const Records& records) {
  Links links;
  for (const auto& [key, record] : records) {
    if (key.first != Kind::kLink) continue;
    const links::LinkId id = links::IdIn(key.second);
    links.try_emplace(id, id, *store::Record::Decode(record));
  }
  return links;
}

void CheckIdentical(World& world, Node& first, const Records& expected, Node& other) {
  Records differing;
  std::ranges::set_symmetric_difference(expected, RecordsOf(other),
                                        std::inserter(differing, differing.end()));
  if (differing.empty()) return;
  const auto& [kind, key] = differing.begin()->first;
  world.Break("nodes converge: %s and %s differ in the record %s of kind %d", first.name(),
              other.name(), absl::BytesToHexString(key), static_cast<int>(kind));
}

// Every live link is what its name leads to, which leaves no name two owners.
void CheckNames(World& world, Node& node, const Links& links) {
  Disk::View disk = node.machine().disk.Latest();
  uint64_t displaced = 0;
  for (const auto& [id, link] : links) {
    if (link.deleted()) continue;
    const std::optional<StoredLink> owner = links::FindByName(disk, link.name());
    if (!owner || owner->id() != id) {
      world.Break("a name has one owner: at %s, %s does not lead to link %x", node.name(),
                  link.name(), id);
    }
    displaced += link.Decode().displaced ? 1 : 0;
  }
  if (node.links().ListConflicts(0).value().count != displaced) {
    world.Break("nothing is dropped silently: %s miscounts its conflicts", node.name());
  }
}

// Of the links that were ever given one name, however it was spelt.
void CheckGrantedOnce(World& world, const History& history, const std::vector<links::Link>& links) {
  const auto displaced = std::ranges::count_if(links, &links::Link::displaced);
  world.Count(Event::kDisplacement, displaced);
  const auto hid = [&](const links::Link& link) { return history.MayHaveHiddenInEdge(link.id); };
  std::set<uint32_t> generations;
  for (const links::Link& link : links) {
    if (generations.insert(link.generation).second && !link.displaced) continue;
    if (world.scenario.reckless || (links.size() > 1 && std::ranges::any_of(links, hid))) return;
    world.Break("no name is granted twice: link %x is %s", link.id, link.name);
  }
}

std::map<std::string, std::vector<links::Link>> ByGrantedName(const Links& links) {
  std::map<std::string, std::vector<links::Link>> by_name;
  for (const auto& [id, link] : links) {
    const std::string_view name = link.name().substr(0, link.name().find('~'));
    by_name[links::Folded(name)].push_back(link.Decode());
  }
  return by_name;
}

void CheckKept(World& world, store::Reader& disk, const Write& write) {
  if (!write.IsIn(disk)) {
    world.Break("%s: %s is undone",
                write.kind == Write::Kind::kDelete ? "no deleted link returns" : "no write is lost",
                write.Describe());
    return;
  }
  const StoredLink stored = *StoredLink::Read(disk, write.link.id);
  const links::Link link = stored.Decode();
  if (!link.displaced && !write.link.displaced && link.name != write.link.name) {
    world.Break("no id is used twice: %s became %s", write.Describe(), link.name);
  }
  if (stored.deleted()) return;
  if (link.content.destination != write.link.content.destination) {
    world.Break("no id is used twice: %s has another destination", write.Describe());
  }
  if (write.kind == Write::Kind::kEdit &&
      write.link.content.title.starts_with(link.content.title + '.')) {
    world.Break("an edit beats those it has seen: %s lost to %s", write.Describe(),
                link.content.title);
  }
}

void CheckSegments(World& world, Node& node, const History& history, ClickTotals totals) {
  const bool lossy = world.scenario.tiny_log || world.scenario.reckless;
  ClickTotals expected;
  links::LinkId number = 0;
  for (const ClickSegment& segment : history.segments) {
    const uint64_t times = totals[++number];
    expected[segment.also_clicked] += times;
    if (times > 1) {
      world.Break("no click counts twice: %s counts segment %d %d times", node.name(), number,
                  times);
    }
    if (times == 0 && segment.durable_at && !segment.promise.lapsed && !lossy) {
      world.Break("every durable click counts: %s lacks segment %d", node.name(), number);
    }
  }
  expected.erase(0);
  for (const auto& [link, clicks] : expected) {
    const auto record = node.machine().disk.Latest().GetRecord(Kind::kLink, links::KeyOf(link));
    const bool deleted = record && record->deleted();
    const uint64_t due = deleted ? 0 : clicks;
    // A deletion reaches the statistics as a click does, and can be lost to them in the same ways.
    if (totals[link] == due || (deleted && lossy && totals[link] <= clicks)) continue;
    world.Break("a link's clicks are those of its segments: %s has %d for link %x, not %d",
                node.name(), totals[link], link, due);
  }
}

}  // namespace

void AuditRecords(World& world, std::span<Node* const> nodes, const History& history) {
  const Records records = RecordsOf(*nodes.front());
  for (Node* other : nodes.subspan(1)) CheckIdentical(world, *nodes.front(), records, *other);
  const Links links = LinksIn(records);
  for (const auto& [name, holders] : ByGrantedName(links))
    CheckGrantedOnce(world, history, holders);
  for (Node* node : nodes) CheckNames(world, *node, links);
  Disk::View disk = nodes.front()->machine().disk.Latest();
  for (const Write& write : history.writes) {
    if (!write.promise.lapsed) CheckKept(world, disk, write);
  }
  for (const auto& [id, link] : links) {
    if (!link.deleted() || history.asked_to_delete.contains(id)) continue;
    world.Break("nothing is dropped silently: nobody deleted %s", link.name());
  }
}

void AuditClicks(World& world, std::span<Node* const> nodes, const History& history) {
  for (Node* node : nodes) CheckSegments(world, *node, history, node->clicks().Totals().value());
}

}  // namespace terse::simulation
