#include "terse/store/follower.h"

#include <algorithm>
#include <utility>

#include "store/change_log.h"
#include "store/keys.h"
#include "terse/base/bytes.h"
#include "terse/base/log.h"
#include "terse/base/threads.h"

namespace terse::store {
namespace {

constexpr size_t kBytesPerStep = 4 * kMiB;

// Reads the cursor, placing it first if there is none. Placing it in the same transaction keeps a
// trim from slipping in between.
StatusOr<LogIndex> PlaceCursor(Transaction& transaction, const std::string& key) {
  if (const auto stored = transaction.Get(Table::kMeta, key)) return NumberIn(*stored);
  const LogIndex start = ReadLogState(transaction, 0).trimmed;
  transaction.Put(Table::kMeta, key, Varint(start));
  return start;
}

}  // namespace

Follower::Follower(Store& store, std::string name, Consumer consume, BackOff back_off)
    : store_(store),
      name_(std::move(name)),
      consume_(std::move(consume)),
      back_off_(back_off),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

Status Follower::Forget(Store& store, std::string_view name) {
  return store.WriteAndWait([name](Transaction& transaction) {
    transaction.Erase(Table::kMeta, CursorKey(name));
    return OkStatus();
  });
}

void Follower::Run(const std::stop_token& stop) {
  BecomeBackgroundThread("follower");
  for (Duration wait = back_off_.first; !stop.stop_requested();) {
    const Status stepped = Step(stop);
    if (stepped.ok()) {
      wait = back_off_.first;
      continue;
    }
    LogWarning(StrFormat("%s cannot follow the log, and tries again in %s: %s", name_,
                         FormatDuration(wait), MessageOf(stepped)));
    SleepUnlessStopped(stop, wait);
    wait = std::min(2 * wait, back_off_.longest);
  }
}

Status Follower::Step(const std::stop_token& stop) {
  const std::string key = CursorKey(name_);
  if (!cursor_) {
    TERSE_ASSIGN(cursor_, store_.WriteAndWait([&](Transaction& t) { return PlaceCursor(t, key); }));
  }
  store_.AwaitDurableAfter(*cursor_, stop);
  TERSE_ASSIGN(const auto entries, store_.Read([this](Reader& reader) {
    return ReadEntries(reader, *cursor_, store_.durable_index(), kBytesPerStep);
  }));
  if (entries.empty()) return OkStatus();
  TERSE_TRY(consume_(entries));
  *cursor_ += entries.size();
  const auto save = [&](Transaction& transaction) {
    transaction.Put(Table::kMeta, key, Varint(*cursor_));
    return OkStatus();
  };
  return store_.WriteAndWait(save, Ack::kMemory);
}

}  // namespace terse::store
