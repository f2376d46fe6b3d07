#include "terse/store/follower.h"

#include <algorithm>
#include <utility>

#include "store/keys.h"
#include "terse/base/bytes.h"
#include "terse/base/log.h"
#include "terse/base/threads.h"
#include "terse/store/change_log.h"

namespace terse::store {
namespace {

constexpr size_t kBytesPerStep = 4 * kMiB;

}  // namespace

std::optional<LogIndex> ReadCursor(Reader& reader, std::string_view follower) {
  const std::optional<std::string> stored = reader.Get(Table::kMeta, CursorKey(follower));
  return stored ? std::optional(NumberIn(*stored)) : std::nullopt;
}

void SaveCursor(Transaction& transaction, std::string_view follower, LogIndex index) {
  transaction.Put(Table::kMeta, CursorKey(follower), Varint(index));
}

StatusOr<LogIndex> PlaceCursor(Store& store, std::string_view follower) {
  TERSE_ASSIGN(const std::optional<LogIndex> placed,
               store.Read([follower](Reader& reader) { return ReadCursor(reader, follower); }));
  if (placed) return *placed;
  // In one transaction, so that no trim slips in between.
  return store.WriteAndWait([follower](Transaction& transaction) -> StatusOr<LogIndex> {
    const LogIndex start = ReadTrimmed(transaction).index;
    SaveCursor(transaction, follower, start);
    return start;
  });
}

Follower::Follower(Store& store, std::string name, Consumer consume, Options options)
    : store_(store),
      name_(std::move(name)),
      consume_(std::move(consume)),
      options_(options),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

Status Follower::Forget(Store& store, std::string_view name) {
  return store.WriteAndWait([name](Transaction& transaction) {
    transaction.Erase(Table::kMeta, CursorKey(name));
    return OkStatus();
  });
}

void Follower::Run(const std::stop_token& stop) {
  BecomeUnhurriedThread("follower");
  for (Duration wait = options_.first_retry; !stop.stop_requested();) {
    const Status stepped = Step(stop);
    if (stepped.ok()) {
      wait = options_.first_retry;
      continue;
    }
    LogWarning(StrFormat("%s cannot follow the log, and tries again in %s: %s", name_,
                         FormatDuration(wait), MessageOf(stepped)));
    SleepUnlessStopped(stop, wait);
    wait = std::min(2 * wait, options_.longest_retry);
  }
}

Status Follower::Step(const std::stop_token& stop) {
  if (!cursor_) {
    TERSE_ASSIGN(cursor_, PlaceCursor(store_, name_));
  }
  store_.AwaitDurableAfter(*cursor_, stop);
  const LogIndex last = store_.durable_index();
  TERSE_ASSIGN(const auto entries, store_.Read([&](Reader& reader) {
    return ReadEntries(reader, *cursor_, last, kBytesPerStep, options_.wanted);
  }));
  if (entries.empty()) return OkStatus();
  TERSE_TRY(consume_(entries));
  cursor_ = entries.back().index;
  const auto save = [this](Transaction& transaction) {
    SaveCursor(transaction, name_, *cursor_);
    return OkStatus();
  };
  if (options_.saves_cursor) TERSE_TRY(store_.WriteAndWait(save, Ack::kMemory));
  if (cursor_ == last) SleepUnlessStopped(stop, options_.gather);
  return OkStatus();
}

}  // namespace terse::store
