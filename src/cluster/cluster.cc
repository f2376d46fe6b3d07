#include "terse/cluster/cluster.h"

#include <algorithm>
#include <atomic>
#include <set>
#include <utility>

#include <absl/strings/str_join.h>

#include "cluster/claims.h"
#include "cluster/confirmations.h"
#include "cluster/describe.h"
#include "cluster/filler.h"
#include "cluster/forwarder.h"
#include "cluster/joining.h"
#include "cluster/readiness.h"
#include "cluster/removals.h"
#include "cluster/verifier.h"
#include "terse/base/log.h"

namespace terse::cluster {
namespace {

constexpr Duration kTick = std::chrono::milliseconds(100);

// Hands each call to the network's thread, and each event to the part that it concerns.
class Replica final : public Cluster, private Mesh::Observer {
 public:
  Replica(Options options, Host host, store::Store& store, Network& network, const Clock& clock,
          Entropy& entropy, Standing standing)
      : local_(std::move(options), std::move(host), store, network, clock, entropy,
               std::move(standing)),
        has_replicas_(local_.standing().roster.voters().count() > 1) {
    store.Register(store::Kind::kClaim, claim_indexer_);
    store.OnDurable([this] { ShipSoon(); });
    local_.OnStanding([this] {
      has_replicas_ = local_.standing().roster.voters().count() > 1;
      mesh_.Announce();
      PeersChanged();
    });
  }

  void Start() override {
    Post([this] { Tick(); });
    local_.network.Start(mesh_);
  }

  void CatchUp(Done<Status> done) override {
    Post([this, done = std::move(done)]() mutable { rounds_.Join(std::move(done)); });
  }

  void AwaitReplica(Done<Status> done) override {
    Post([this, index = local_.store.durable_index(), done = std::move(done)]() mutable {
      confirmations_.Await(index, std::move(done));
    });
  }

  void Claim(std::unique_ptr<Claimant> claimant) override {
    Post([this, claimant = std::move(claimant)]() mutable { claims_.Start(std::move(claimant)); });
  }

  void Forward(std::string request, Done<StatusOr<std::string>> done) override {
    Post([this, request = std::move(request), done = std::move(done)]() mutable {
      forwarder_.Forward(std::move(request), std::move(done));
    });
  }

  void Describe(Done<Report> done) override {
    Post([this, done = std::move(done)]() mutable { done(MakeReport()); });
  }

  void Verify(Done<StatusOr<Verification>> done) override {
    CatchUp([this, done = std::move(done)](const Status& /*outcome*/) mutable {
      verifier_.Verify(std::move(done));
    });
  }

  void Remove(std::string name, bool force, Done<Status> done) override {
    Post([this, name = std::move(name), force, done = std::move(done)]() mutable {
      removals_.Remove(name, force, std::move(done));
    });
  }

  Phase phase() const override { return readiness_.phase(); }
  const Member& self() const override { return local_.self; }
  bool has_replicas() const override { return has_replicas_; }

  bool takes_writes() const override {
    return phase() != Phase::kEmpty && phase() != Phase::kRemoved &&
           (self().slot || reaches_region_);
  }

  std::string_view RegionOf(uint8_t slot) const override { return local_.options.RegionOf(slot); }

 private:
  void Post(Network::Task task) { local_.network.Post(std::move(task)); }

  void ShipSoon() {
    if (shipping_posted_.exchange(true)) return;
    Post([this] {
      shipping_posted_ = false;
      mesh_.Pump();
    });
  }

  void Tick() {
    local_.network.After(kTick, [this] { Tick(); });
    local_.Refresh();
    mesh_.Tick();
    PeersChanged();
    claims_.Tick();
    removals_.Tick();
    verifier_.Tick();
    confirmations_.HoldLog();
    LogWrongClocks();
  }

  void PeersChanged() override {
    polls_.Review();
    confirmations_.Review();
    filler_.Tick();
    joining_.Tick();
    readiness_.Review();
    reaches_region_ = std::ranges::any_of(mesh_.voters(), &Peer::filled);
  }

  void Asked(Channel& channel, Ask ask) override {
    Done<StatusOr<std::string>> answer = channel.AnswerLater(ask);
    switch (ask.topic) {
      case Topic::kRound:
        return answer("");
      case Topic::kForward:
        return Serve(std::move(ask.payload), std::move(answer));
      case Topic::kRetire:
        local_.Retire();
        readiness_.Review();
        [[fallthrough]];
      case Topic::kFence:
        return AnswerBehindQueue(std::move(answer));
      case Topic::kVote:
        return answer(CastVote(ask.payload));
      case Topic::kSurvey:
        return answer(verifier_.AnswerSurvey(ask.payload));
      case Topic::kDigest:
        return verifier_.AnswerDigest(ask.payload, std::move(answer));
    }
    answer(Unavailable("runs an older release"));
  }

  void Serve(std::string request, Done<StatusOr<std::string>> answer) {
    local_.host.serve(std::move(request),
                      [this, answer = std::move(answer)](std::string reply) mutable {
                        Post([answer = std::move(answer), reply = std::move(reply)]() mutable {
                          answer(std::move(reply));
                        });
                      });
  }

  void AnswerBehindQueue(Done<StatusOr<std::string>> answer) {
    local_.Write(
        0, [](store::Transaction& /*transaction*/) { return StatusOr<std::string>(""); },
        std::move(answer));
  }

  StatusOr<std::string> CastVote(std::string_view question) {
    StatusOr<std::string> votes;
    TERSE_TRY(local_.store.ReadSnapshot(
        [&](store::Reader& reader) { votes = Vote(reader, local_, question); }));
    return votes;
  }

  void Answered(Channel& channel, Answer answer) override {
    polls_.Record(channel, std::move(answer));
  }
  void Confirmed() override { confirmations_.Review(); }
  void Returned(const Member& member) override { removals_.Readmit(member); }

  void LogWrongClocks() {
    for (const Peer& peer : mesh_.peers()) {
      const std::string wrong = DescribeClock(peer);
      if (wrong.empty()) {
        wrong_clocks_.erase(&peer);
      } else if (wrong_clocks_.insert(&peer).second) {
        LogWarning(StrFormat("%s: %s", peer.member.name, wrong));
      }
    }
  }

  Report MakeReport() const {
    Report report{local_.self,
                  phase(),
                  local_.voting() && !local_.removed(),
                  ListWarnings(local_, mesh_),
                  {}};
    if (std::string waiting = joining_.Explain(); !waiting.empty()) {
      report.warnings.push_back(std::move(waiting));
    }
    for (const Peer& peer : mesh_.peers()) report.peers.push_back(DescribePeer(local_, peer));
    return report;
  }

  Local local_;
  ClaimIndexer claim_indexer_;
  Mesh mesh_{local_, *this};
  Polls polls_{local_};
  Rounds rounds_{local_, mesh_, polls_};
  Claims claims_{local_, mesh_, polls_};
  Confirmations confirmations_{local_, mesh_};
  Filler filler_{local_, mesh_};
  Joining joining_{local_, mesh_, polls_};
  Removals removals_{local_, mesh_, polls_, claims_};
  Verifier verifier_{local_, mesh_, polls_};
  Forwarder forwarder_{mesh_, polls_};
  Readiness readiness_{local_, mesh_, rounds_, filler_};
  std::set<const Peer*> wrong_clocks_;
  std::atomic<bool> has_replicas_;
  std::atomic<bool> reaches_region_ = false;
  std::atomic<bool> shipping_posted_ = false;
};

}  // namespace

void Configure(const Options& options, store::Options& store) {
  const auto self = std::ranges::find(options.nodes, options.node, &Member::name);
  if (self == options.nodes.end()) return;
  store.node = NodeIdOf(self->name);
  store.slot = self->slot.value_or(0);
  store.log_held = true;
}

Status CheckStandsAlone(store::Store& store) {
  TERSE_ASSIGN(const auto others, store.Read([](store::Reader& reader) {
    std::vector<std::string> names = ReadOtherRegions(reader);
    std::erase_if(names, [&reader](const std::string& name) {
      return ReadMembership(reader, name) != Membership::kMember;
    });
    if (IsEmpty(reader) && ReadClusterId(reader) != 0) names = {"the one that it was filling from"};
    return names;
  }));
  if (others.empty()) return OkStatus();
  return Invalid(StrFormat(
      "the data belongs to a cluster with other regions (%s), and alone it could give out their "
      "names again. Start it with its [cluster] settings; to leave it alone for good, first run "
      "`terse cluster remove` for each of them",
      absl::StrJoin(others, ", ")));
}

StatusOr<std::unique_ptr<Cluster>> Cluster::Open(Options options, Host host, store::Store& store,
                                                 Network& network, const Clock& clock,
                                                 Entropy& entropy) {
  if (std::ranges::count(options.nodes, options.node, &Member::name) != 1) {
    return Invalid("cluster.node must be the name of one of cluster.nodes");
  }
  TERSE_ASSIGN(Standing standing, store.ReadSnapshot([&](store::Reader& reader) {
    return Standing::Read(reader, options, host.fingerprint);
  }));
  return std::make_unique<Replica>(std::move(options), std::move(host), store, network, clock,
                                   entropy, std::move(standing));
}

}  // namespace terse::cluster
