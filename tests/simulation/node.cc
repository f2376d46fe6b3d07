#include "simulation/node.h"

#include <algorithm>

#include "links/name_index.h"
#include "terse/clicks/derived.h"

namespace terse::simulation {
namespace {

using store::Kind;

constexpr store::Tag kSlotKeyTag = 8;

const links::Options& LinkOptions() {
  static const links::Options options{.public_url = "https://short.example", .app_schemes = {}};
  return options;
}

}  // namespace

Node::Node(World& world, Wires& wires, Machine& machine, const Serve& serve)
    : world_(world),
      machine_(machine),
      strand_(world.scheduler),
      port_(wires, machine.place),
      stream_(world.dice.Next()),
      links_dice_(world.dice.Next()),
      predictor_(predictor_dice_, slot_key_, machine.member.slot.value_or(0),
                 LinkOptions().guess_odds) {
  const cluster::Options membership{.node = name(),
                                    .nodes = world.scenario.members,
                                    .message_bytes = world.scenario.message_bytes};
  OpenStore(membership);
  if (!machine.single) OpenCluster(membership, serve);
  links_ = std::make_unique<links::LinkService>(*store_, hot_map_, LinkOptions(), slot_key_,
                                                links_dice_, cluster_.get());
  if (machine.single) {
    Check(queue_->Blocking([this] {
      return store_->WriteAndWait([this](store::Transaction& transaction) {
        return transaction.GetRecord(Kind::kInstallation, "") ? OkStatus() : Found(transaction);
      });
    }));
  }
  clicks_ = std::make_unique<ClickCounter>(world, *store_, *queue_, machine.clock);
  KeepCounting();
  if (cluster_) cluster_->Start();
}

Node::~Node() {
  strand_.Stop();
  port_.Stop();
  store_->Close();
}

void Node::OpenStore(const cluster::Options& membership) {
  store::Options options = world_.scenario.store;
  if (!machine_.single) cluster::Configure(membership, options);
  auto database = std::make_unique<MemoryDatabase>(world_, machine_.disk);
  auto ledger = store::Ledger::Open(*database, options, machine_.clock, world_.dice).value();
  auto queue = std::make_unique<SteppedQueue>(world_, strand_, *database, *ledger);
  database_ = database.get();
  queue_ = queue.get();
  store_ = std::make_unique<store::Store>(options, machine_.clock, std::move(database),
                                          std::move(ledger), std::move(queue));
}

void Node::OpenCluster(const cluster::Options& membership, const Serve& serve) {
  cluster::Host host{
      .fingerprint = machine_.Fingerprint(),
      .derived = clicks::DerivedState(),
      .found = [this](store::Transaction& transaction) { return Found(transaction); },
      .serve =
          [this, &serve](std::string request, cluster::Done<std::string> respond) {
            serve(*this, std::move(request), std::move(respond));
          }};
  cluster_ = queue_->Blocking([&] {
    return cluster::Cluster::Open(membership, std::move(host), *store_, port_, machine_.clock,
                                  world_.dice)
        .value();
  });
}

Status Node::Found(store::Transaction& transaction) {
  world_.Trace("%s founds the installation", name());
  std::string key(sizeof slot_key_, '\0');
  world_.dice.Fill(std::as_writable_bytes(std::span(key)));
  transaction.Apply(Kind::kInstallation, "", store::Record().Add(kSlotKeyTag, key));
  return OkStatus();
}

links::LinkService& Node::links() {
  if (const auto installation = machine_.disk.Latest().GetRecord(Kind::kInstallation, "")) {
    std::ranges::copy(installation->Get(kSlotKeyTag), slot_key_.begin());
  }
  return *links_;
}

bool Node::serving() const {
  using enum cluster::Phase;
  return !cluster_ || cluster_->phase() == kFilling || cluster_->phase() == kReady;
}

void Node::PauseUntil(Duration time) {
  strand_.PauseUntil(time);
  port_.strand().PauseUntil(time);
}

const std::string& Node::PredictCode() {
  const size_t length = links().options().code_length;
  Disk::View reader = machine_.disk.Latest();
  while (predicted_.empty() || links::FindByName(reader, predicted_)) {
    predicted_ = predictor_.Generate(reader, length);
  }
  return predicted_;
}

void Node::KeepCounting() {
  After(world_.dice.Between(10ms, 800ms), [this] {
    Check(clicks_->Count());
    if (world_.dice.OneIn(8)) Check(clicks_->Fold());
    KeepCounting();
  });
}

void Node::Check(const Status& status) {
  if (status.ok() || !database_->health().ok()) return;
  world_.Break("a sound disk causes no error: at %s, %s", name(), MessageOf(status));
}

}  // namespace terse::simulation
