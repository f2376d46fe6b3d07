#include "cluster/verifier.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "terse/base/bytes.h"

namespace terse::cluster {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSurveyPatience = 15s;
constexpr Duration kDigestPatience = 24h;
constexpr size_t kMaxSurveys = 4;

void Note(const StatusOr<std::string>& answer, Checksum& node) {
  if (!answer.ok()) {
    // A poll's errors start with the peer's name.
    std::string_view error = MessageOf(answer.status());
    if (error.starts_with(node.node + ' ')) error.remove_prefix(node.node.size() + 1);
    node.error = error;
    return;
  }
  ByteReader in(*answer);
  node.records = in.Varint();
  node.digest = in.Fixed64();
}

}  // namespace

struct Verifier::Run {
  Checksum& Of(const Peer& peer) {
    return *std::ranges::find(result.nodes, peer.member.name, &Checksum::node);
  }
  void FinishPart() {
    if (--parts == 0) done(std::move(result));
  }

  uint64_t id = 0;
  std::shared_ptr<Survey> survey;
  Done<StatusOr<Verification>> done;
  Verification result = {};
  int parts = 2;  // This node's digest, and the others'.
};

StatusOr<std::shared_ptr<Survey>> Verifier::Begin() {
  if (held_.size() + digesting_ >= kMaxSurveys) return Unavailable("is busy verifying already");
  return Survey::Begin(local_.store);
}

void Verifier::Verify(Done<StatusOr<Verification>> done) {
  StatusOr<std::shared_ptr<Survey>> survey = Begin();
  if (!survey.ok()) {
    done(Unavailable(StrFormat("this node %s", MessageOf(survey.status()))));
    return;
  }
  const auto run = std::make_shared<Run>(Run{local_.random.Next(), *survey, std::move(done)});
  run->result.nodes.emplace_back().node = local_.self.name;
  const std::vector<const Peer*> peers = mesh_.members();
  for (const Peer* peer : peers) run->result.nodes.emplace_back().node = peer->member.name;
  const std::string question = Fixed64(run->id) + run->survey->frontier().Encode();
  polls_.Start(peers, {Topic::kSurvey, question, kSurveyPatience},
               [this, run](const Ballots& ballots) { Compare(run, ballots); });
}

void Verifier::Compare(const std::shared_ptr<Run>& run, const Ballots& surveyed) {
  std::string changed;
  std::vector<const Peer*> peers;
  for (const Ballot& ballot : surveyed) {
    if (ballot.answer.ok()) {
      changed += *ballot.answer;
      peers.push_back(ballot.peer);
    } else {
      Note(ballot.answer, run->Of(*ballot.peer));
    }
  }
  run->survey->LeaveOut(changed);
  run->result.skipped = run->survey->left_out();
  polls_.Start(peers, {Topic::kDigest, Fixed64(run->id) + changed, kDigestPatience},
               [run](const Ballots& ballots) {
                 for (const Ballot& ballot : ballots) Note(ballot.answer, run->Of(*ballot.peer));
                 run->FinishPart();
               });
  Digest(std::move(run->survey), [run](const StatusOr<std::string>& own) {
    Note(own, run->result.nodes.front());
    run->FinishPart();
  });
}

StatusOr<std::string> Verifier::AnswerSurvey(std::string_view question) {
  ByteReader in(question);
  const uint64_t id = in.Fixed64();
  const std::optional<store::Frontier> common = store::Frontier::Decode(in.rest());
  if (!common) return Malformed("cannot read the question");
  held_.erase(id);
  TERSE_ASSIGN(std::shared_ptr<Survey> survey, Begin());
  TERSE_ASSIGN(std::string changed, survey->ChangedAfter(*common));
  held_[id] = {std::move(survey), local_.clock.Elapsed() + 2 * kSurveyPatience};
  return changed;
}

void Verifier::AnswerDigest(std::string_view question, Done<StatusOr<std::string>> done) {
  ByteReader in(question);
  auto held = held_.extract(in.Fixed64());
  if (held.empty()) {
    done(Unavailable("was interrupted; try again"));
    return;
  }
  held.mapped().survey->LeaveOut(in.rest());
  Digest(std::move(held.mapped().survey), std::move(done));
}

// In many tasks, so that replication goes on meanwhile.
void Verifier::Digest(std::shared_ptr<Survey> survey, Done<StatusOr<std::string>> done) {
  ++digesting_;
  local_.network.Post([this, survey = std::move(survey), done = std::move(done)]() mutable {
    --digesting_;
    const StatusOr<bool> finished = survey->Step();
    if (!finished.ok()) {
      done(Within("cannot read its records", finished.status()));
    } else if (*finished) {
      done(Varint(survey->checksum().records) + Fixed64(survey->checksum().digest));
    } else {
      Digest(std::move(survey), std::move(done));
    }
  });
}

void Verifier::Tick() {
  std::erase_if(held_, [now = local_.clock.Elapsed()](const auto& held) {
    return held.second.expiry <= now;
  });
}

}  // namespace terse::cluster
