#include "cluster/channel.h"

#include <utility>

#include "cluster/wire.h"
#include "terse/base/bytes.h"
#include "terse/base/log.h"

namespace terse::cluster {
namespace {

constexpr Duration kPulsePeriod = std::chrono::milliseconds(500);

Status ReplayAll(store::Transaction& transaction, std::string_view entries) {
  for (ByteReader in(entries); !in.empty();) TERSE_TRY(transaction.Replay(in.Sized()));
  return OkStatus();
}

}  // namespace

Status CheckSameCluster(uint64_t a, uint64_t b) {
  if (a == 0 || b == 0 || a == b) return OkStatus();
  return Invalid(
      "the data of one of the two belongs to another cluster; to join, a node must be empty");
}

Channel::Channel(Local& local, Observer& observer, ConnectionId connection, const Member& member,
                 const Hello& hello)
    : local_(local),
      observer_(observer),
      connection_(connection),
      member_(member),
      outflow_(local, connection),
      inflow_(std::make_shared<Inflow>(local, [this](const Status& why) { Check(why); })) {
  // It has whatever it writes while this connection lasts, even before it says so.
  outflow_.Note({{NodeIdOf(member.name), hello.epoch}, UINT64_MAX});
}

void Channel::Receive(Message message) {
  if (!failure_.ok()) return;
  Check(std::visit([this](auto& typed) { return this->Take(std::move(typed)); }, message));
}

Status Channel::Take(const Pulse& pulse) {
  TERSE_TRY(CheckSameCluster(pulse.cluster, local_.standing().cluster));
  const bool changed = !std::exchange(heard_, true) || view_.empty != pulse.empty;
  view_.cluster = pulse.cluster;
  view_.empty = pulse.empty;
  view_.filling = pulse.filling;
  view_.voting = pulse.voting;
  view_.has.Add(pulse.has);
  view_.floor.Add(pulse.floor);
  outflow_.Note(pulse.has);
  CheckForRollback(pulse.has);

  const Duration now = local_.clock.Elapsed() + Duration(1);
  if (!echo_offset_) next_pulse_ = {};  // So that both soon know the round trip.
  echo_offset_ = Duration(pulse.sent) - now;
  if (pulse.echo != 0) {
    view_.round_trip = std::max(now - Duration(pulse.echo), Duration::zero());
    view_.clock_ahead = FromUnixMillis(pulse.time) + *view_.round_trip / 2 - local_.clock.Now();
  }
  if (changed) observer_.Changed(*this);
  Pump();
  return OkStatus();
}

// A fingerprint does not show that a disk was rolled back to a snapshot of itself.
void Channel::CheckForRollback(const store::Frontier& has) {
  const Standing& standing = local_.standing();
  for (const auto& [origin, last] : has) {
    if (origin.node != local_.origin().node || origin == local_.origin()) continue;
    if (last <= standing.has.LastOf(origin) || standing.empty) continue;
    LogWarning(StrFormat("%s has writes of this node that its data lacks, so that was restored",
                         member_.name));
    local_.NoticeRollback();
    return;
  }
}

Status Channel::Take(Entries entries) {
  for (ByteReader in(entries.entries); !in.empty();) {
    if (const auto entry = store::EncodedEntry::Split(in.Sized())) outflow_.Note(entry->position);
  }
  const size_t bytes = entries.entries.size();
  return Store(
      bytes,
      [entries = std::move(entries.entries)](store::Transaction& transaction) {
        return ReplayAll(transaction, entries);
      },
      [] {});
}

Status Channel::Take(Piece piece) {
  if (!intake_) return Malformed("it sent a snapshot unasked");
  intake_->last_piece = local_.clock.Elapsed();
  const size_t bytes = piece.bytes.size();
  const bool last = piece.part == Part::kEnd;
  auto plan = [sink = intake_->sink, number = intake_->pieces++,
               piece = std::move(piece)](store::Transaction& transaction) {
    return sink->Take(transaction, number, piece);
  };
  if (!last) return Store(bytes, std::move(plan), [] {});
  return Store(bytes, std::move(plan), std::move(std::exchange(intake_, std::nullopt)->done));
}

Status Channel::Store(size_t bytes, Local::Plan plan, Network::Task then) {
  if (inflow_->queued_bytes() > kWindowBytes) return TooLarge("it sent more than it may");
  // The fence is in the transaction, so that nothing of a removed node follows its removal.
  auto fenced = [&name = member_.name,
                 plan = std::move(plan)](store::Transaction& transaction) mutable {
    if (ReadMembership(transaction, name) == Membership::kMember) return plan(transaction);
    return Forbidden(StrFormat("%s was removed from the cluster", name));
  };
  inflow_->Write(bytes, std::move(fenced), [this, then = std::move(then)]() mutable {
    SendNow(Stored());
    then();
  });
  return OkStatus();
}

Status Channel::Take(Stored /*stored*/) {
  TERSE_TRY(outflow_.Confirm());
  Pump();
  observer_.Confirmed();
  return OkStatus();
}

Status Channel::Take(Ask ask) {
  if (TravelsBehindLog(ask.topic)) {
    inflow_->Then(
        [this, ask = std::move(ask)]() mutable { observer_.Asked(*this, std::move(ask)); });
  } else {
    observer_.Asked(*this, std::move(ask));
  }
  return OkStatus();
}

Status Channel::Take(Answer answer) {
  inflow_->Then([this, answer = std::move(answer)]() mutable {
    caught_up_ = true;
    observer_.Answered(*this, std::move(answer));
  });
  return OkStatus();
}

Status Channel::Take(Fetch fetch) {
  outflow_.BeginSnapshot(fetch.with_derived);
  Pump();
  return OkStatus();
}

void Channel::Send(Ask ask) {
  if (!TravelsBehindLog(ask.topic)) {
    SendNow(std::move(ask));
    return;
  }
  const Topic topic = ask.topic;
  Check(outflow_.SendBehindLog(std::move(ask), topic));
  Pump();
}

Done<StatusOr<std::string>> Channel::AnswerLater(const Ask& ask) {
  return [weak = weak_from_this(), id = ask.id, topic = ask.topic](StatusOr<std::string> result) {
    const std::shared_ptr<Channel> self = weak.lock();
    if (!self) return;
    const bool ok = result.ok();
    std::string payload = ok ? *std::move(result) : std::string(MessageOf(result.status()));
    self->Check(self->outflow_.SendBehindLog(Answer{id, ok, std::move(payload)}, topic));
    self->Pump();
  };
}

void Channel::FetchSnapshot(bool with_derived, Network::Task done) {
  intake_ = Intake{
      .sink = std::make_shared<SnapshotSink>(local_.random.Next(), view_.cluster, with_derived),
      .done = std::move(done),
      .last_piece = local_.clock.Elapsed()};
  SendNow(Fetch{with_derived});
}

void Channel::Pump() {
  if (!up() || pump_posted_) return;
  const std::optional<store::LogIndex> confirmed = outflow_.confirmed();
  const StatusOr<bool> more = outflow_.Pump(view_.empty);
  Check(more.status());
  if (outflow_.confirmed() != confirmed) observer_.Confirmed();
  if (!more.value_or(false)) return;
  // In a task of its own, so that a long backlog does not silence the other connections.
  pump_posted_ = true;
  local_.network.Post([weak = weak_from_this()] {
    if (const auto self = weak.lock()) {
      self->pump_posted_ = false;
      self->Pump();
    }
  });
}

void Channel::Tick() {
  Check(CheckSameCluster(view_.cluster, local_.standing().cluster));
  Check(outflow_.Tick());
  if (intake_ && inflow_->queued_bytes() == 0 &&
      local_.clock.Elapsed() > intake_->last_piece + kStall) {
    Check(Unavailable("its snapshot has stalled"));
  }
  SendPulse();
  Pump();
}

void Channel::SendPulse() {
  const Standing& standing = local_.standing();
  const Duration now = local_.clock.Elapsed() + Duration(1);
  Pulse pulse{.cluster = standing.cluster,
              .empty = standing.empty,
              .filling = local_.filling,
              .voting = local_.voting(),
              .time = UnixMillis(local_.clock.Now()),
              .sent = static_cast<uint64_t>(now.count()),
              .echo = echo_offset_ ? static_cast<uint64_t>((now + *echo_offset_).count()) : 0,
              .has = standing.has.Beyond(told_.has),
              .floor = standing.floor.Beyond(told_.floor)};
  const auto flags = [](auto& of) { return std::tie(of.cluster, of.empty, of.filling, of.voting); };
  if (now < next_pulse_ && flags(pulse) == flags(told_) && pulse.has.empty() &&
      pulse.floor.empty()) {
    return;
  }
  next_pulse_ = now + kPulsePeriod;
  flags(told_) = flags(pulse);
  told_.has.Add(pulse.has);
  told_.floor.Add(pulse.floor);
  SendNow(std::move(pulse));
}

void Channel::SendNow(Message message) {
  if (failure_.ok()) local_.network.Send(connection_, Frame(std::move(message)));
}

void Channel::Check(const Status& status) {
  if (status.ok() || !failure_.ok()) return;
  failure_ = status;
  observer_.Failed(*this);
}

}  // namespace terse::cluster
