#include "simulation/authors.h"

#include <array>
#include <utility>

#include "links/name_index.h"
#include "terse/links/catalog.h"
#include "terse/links/name.h"
#include "terse/store/change_log.h"

namespace terse::simulation {
namespace {

using links::Outcomes;
using store::Ack;

// Four names, in spellings that fold alike. Some might be generated.
constexpr std::array kAliases = {"wiki", "Wiki",    "WIKI",    "café",   "CAFE\u0301",
                                 "shop", "aB3dE5g", "AB3de5G", "ab3de5g"};

}  // namespace

links::NewLink NewLinkNamed(std::optional<std::string> alias, const std::string& title) {
  links::NewLink link;
  link.alias = std::move(alias);
  link.content.url = StrFormat("https://example.com/%s", title);
  link.content.title = title;
  return link;
}

Authors::Authors(World& world, Fleet& fleet, History& history)
    : world_(world), fleet_(fleet), history_(history) {
  // The reply is the id of the first link, if it was created.
  fleet.OnForwarded([this](Node& node, const std::string& /*request*/, auto respond) {
    if (!node.serving()) {
      respond("");
      return;
    }
    links::CreateRequest request = DrawRequest();
    request.ack = Ack::kDisk;
    Send(node, std::move(request), [respond = std::move(respond)](const Outcomes& got) mutable {
      respond(!got.empty() && got.front().ok() ? links::KeyOf(got.front()->link.id) : "");
    });
  });
}

std::string Authors::DrawAlias() {
  Dice& dice = world_.dice;
  // Until a region votes, only the size of the space of codes keeps its own off the aliases.
  Machine& generator = fleet_.Any();
  if (dice.OneIn(4) && generator.node && generator.Votes()) {
    return generator.node->PredictCode();
  }
  // Its link may have been deleted, or lost.
  if (dice.OneIn(4) && !history_.writes.empty()) {
    const links::Link& earlier = dice.Pick(history_.writes).link;
    if (!earlier.displaced) return earlier.name;
  }
  // A name that is new every second, and so is often free.
  if (dice.OneIn(2)) return StrFormat("second-%d", world_.now() / 1s);
  return dice.Pick(kAliases);
}

links::CreateRequest Authors::DrawRequest() {
  Dice& dice = world_.dice;
  links::CreateRequest request;
  request.ack = DrawAck();
  for (uint64_t count = dice.OneIn(5) ? dice.Between(2, 4) : 1; count > 0; --count) {
    const auto alias = dice.OneIn(3) ? std::nullopt : std::optional(DrawAlias());
    if (alias) aliases_.insert(links::Folded(*alias));
    request.links.emplace_back(NewLinkNamed(alias, std::to_string(++titles_)));
  }
  return request;
}

void Authors::Create(Node& node) {
  links::CreateRequest request = DrawRequest();
  // Often at two regions at once.
  Machine& rival = fleet_.Any();
  if (world_.dice.OneIn(3) && rival.is_region() && rival.node) {
    const auto alias = request.links.front()->alias;
    rival.node->After(world_.dice.UpTo(4 * world_.scenario.latency), [this, &rival, alias] {
      if (!rival.node->serving()) return;
      Send(*rival.node, {{}, {NewLinkNamed(alias, std::to_string(++titles_))}, DrawAck(), ""}, {});
    });
  }
  if (!world_.dice.OneIn(3)) {
    Send(node, std::move(request), {});
    return;
  }
  request.idempotency_key = std::to_string(titles_);
  Send(node, request, [this, &node, request](auto& outcomes) {
    Disk::View disk = node.machine().disk.Latest();
    if (outcomes.empty() || request.ack == Ack::kMemory) return;
    retriable_.push_back({request, outcomes, node.machine().place, ReadFrontier(disk)});
  });
}

void Authors::Retry(Node& node) {
  if (retriable_.empty()) return;
  Retriable first = std::move(retriable_.front());
  retriable_.pop_front();
  Disk::View disk = node.machine().disk.Durable();
  const bool arrived = ReadFrontier(disk).Covers(first.frontier);
  links::CreateRequest request = first.request;
  Send(node, std::move(request), [this, &node, arrived, first](const Outcomes& outcomes) {
    // A receipt expires, by the clock of the node that reads it.
    if (!arrived || node.machine().clock.furthest() > fleet_[first.place].clock.earliest() + 23h)
      return;
    for (size_t i = 0; i < outcomes.size(); ++i) {
      if (!first.outcomes[i].ok()) continue;
      const links::Link& link = first.outcomes[i]->link;
      if (!outcomes[i].ok() || outcomes[i]->link.id != link.id) {
        world_.Break("a retry returns the same link: %s did not return %s", node.name(), link.name);
      }
      if (first.place != node.machine().place) world_.Count(Event::kRetry);
    }
  });
}

// `answer`, if there is one, gets no outcomes where the whole request failed.
void Authors::Send(Node& node, links::CreateRequest request, Answer answer) {
  CountContest(node, request);
  for (const auto& link : request.links) {
    world_.Trace("%s is asked to create %s, title %s", node.name(), link->alias.value_or("a code"),
                 *link->content.title);
  }
  auto done = [this, &node, ack = request.ack,
               answer = std::move(answer)](const StatusOr<Outcomes>& result) mutable {
    if (!result.ok()) world_.Trace("%s fails: %s", node.name(), MessageOf(result.status()));
    const Outcomes outcomes = result.value_or(Outcomes());
    for (const auto& outcome : outcomes) NoteCreated(node, outcome, ack);
    if (answer) answer(outcomes);
  };
  node.links().Create(std::move(request), node.Expect("a create", std::move(done)));
}

void Authors::CountContest(Node& node, const links::CreateRequest& request) {
  const std::optional<std::string>& alias = request.links.front()->alias;
  if (!alias) return;
  for (const Machine& other : fleet_) {
    Disk::View disk = other.disk.Latest();
    if (&other != &node.machine() && cluster::IsClaimed(disk, links::NameKey(*alias))) {
      world_.Count(Event::kContest);
      return;
    }
  }
}

void Authors::NoteCreated(Node& node, const StatusOr<links::Created>& outcome, Ack ack) {
  if (!outcome.ok()) {
    world_.Trace("%s refuses: %s", node.name(), MessageOf(outcome.status()));
    if (absl::IsUnavailable(outcome.status())) world_.Count(Event::kNoMajority);
    return;
  }
  const links::Link& link = outcome->link;
  world_.Count(link.chosen ? Event::kAlias : Event::kCode);
  if (link.generation > 0) world_.Count(Event::kAliasAgain);
  if (link.chosen && links::LooksGenerated(link.name)) world_.Count(Event::kAliasLikeCode);
  // Following another clock may put it kMaxClockLead ahead, and each restart a little further.
  const Machine& issuer = fleet_[store::IssuerOf(link.id)];
  if (link.created_at() > issuer.clock.furthest() + 2 * store::kMaxClockLead) {
    world_.Break("a wrong clock does not spread: %s made an id at %s", issuer.name(),
                 FormatTime(link.created_at()));
  }
  Note(node, {Write::Kind::kCreate, link, {}}, ack);
}

void Authors::Note(Node& node, Write write, Ack ack) {
  world_.Trace("%s answers %s", node.name(), write.Describe());
  if (ack == Ack::kMemory) {
    // It is durable with the next write, unless the store is reopened between them.
    node.store().Write(
        Ack::kDisk, 0, [](store::Transaction& /*transaction*/) { return OkStatus(); },
        [this, &node, write, origin = node.store().origin()](const Status& stored) {
          if (stored.ok() && node.store().origin() == origin) Note(node, write, Ack::kDisk);
        });
    return;
  }
  write.promise.maker = node.machine().place;
  Write& noted = history_.writes.emplace_back(std::move(write));
  if (ack != Ack::kReplica || node.cluster() == nullptr || !node.cluster()->has_replicas()) return;
  node.cluster()->AwaitReplica(node.Expect("AwaitReplica", [this, &noted](const Status& status) {
    if (!status.ok()) return;
    world_.Trace("a replica has %s", noted.Describe());
    world_.Count(Event::kReplicaAck);
    noted.promise.copies = Promise::Copies::kTwo;
  }));
}

std::optional<links::Link> Authors::DrawLink(Node& node) {
  Dice& dice = world_.dice;
  if (history_.writes.empty()) return std::nullopt;
  const bool of_few = dice.OneIn(2);
  StatusOr<links::Link> link =
      node.links().Get(of_few ? dice.Pick(kAliases) : dice.Pick(history_.writes).link.name);
  return link.ok() ? std::optional(*std::move(link)) : std::nullopt;
}

// A title grows with each edit, and so names every edit that its author had seen.
void Authors::Edit(Node& node) {
  const std::optional<links::Link> seen = DrawLink(node);
  if (!seen) return;
  links::ContentPatch patch;
  patch.title = StrFormat("%s.%d", seen->content.title, ++titles_);
  const bool of_future = seen->updated_at() > node.machine().clock.Now() + store::kMaxClockLead;
  auto done = [this, &node, of_future](const StatusOr<links::Link>& edited) {
    if (!edited.ok()) return;
    world_.Count(of_future ? Event::kEditOfFuture : Event::kEdit);
    Note(node, {Write::Kind::kEdit, *edited, {}}, std::max(DrawAck(), Ack::kDisk));
  };
  node.links().Edit({seen->name, {{seen->version}}}, patch, node.Expect("an edit", done));
}

void Authors::Delete(Node& node) {
  const std::optional<links::Link> seen = DrawLink(node);
  if (!seen) return;
  history_.asked_to_delete.insert(seen->id);
  auto done = [this, &node, link = *seen](const Status& deleted) {
    if (!deleted.ok()) return;
    world_.Count(Event::kDelete);
    Note(node, {Write::Kind::kDelete, link, {}}, std::max(DrawAck(), Ack::kDisk));
  };
  node.links().Delete({seen->name, {{seen->version}}}, node.Expect("a delete", done));
}

void Authors::Forward(Node& edge) {
  auto done = [this, &edge](const StatusOr<std::string>& key) {
    if (!key.ok() || key->empty()) return;
    world_.Count(Event::kForward);
    if (edge.machine().disk.Latest().GetRecord(store::Kind::kLink, *key)) return;
    world_.Break("an edge has what it forwarded: it lacks link %x", links::IdIn(*key));
  };
  edge.cluster()->Forward("create", edge.Expect("Forward", done));
}

}  // namespace terse::simulation
