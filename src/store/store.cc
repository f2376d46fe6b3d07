#include "terse/store/store.h"

#include "store/database.h"
#include "store/ledger.h"
#include "store/trim.h"
#include "store/write_queue.h"
#include "terse/base/log.h"
#include "terse/base/threads.h"

namespace terse::store {

using namespace std::chrono_literals;

StatusOr<std::unique_ptr<Store>> Store::Open(const Options& options, const Clock& clock,
                                             Entropy& entropy) {
  TERSE_ASSIGN(auto database, Database::Open(options, clock));
  TERSE_ASSIGN(auto ledger, Ledger::Open(*database, options, clock, entropy));
  auto queue = std::make_unique<WriteQueue>(*database, *ledger, clock, options.queue_bytes);
  auto store = std::make_unique<Store>(options, clock, std::move(database), std::move(ledger),
                                       std::move(queue));
  store->housekeeper_ =
      RunPeriodically("housekeeping", 1min, [&self = *store] { self.KeepHouse(); });
  return store;
}

Store::Store(Options options, const Clock& clock, std::unique_ptr<Database> database,
             std::unique_ptr<Ledger> ledger, std::unique_ptr<Queue> queue)
    : options_(std::move(options)),
      clock_(clock),
      database_(std::move(database)),
      ledger_(std::move(ledger)),
      queue_(std::move(queue)),
      held_(options_.log_held ? 0 : UINT64_MAX) {}

Store::~Store() {
  Close();
  // Only saves the next start some time: the write-ahead log already has everything.
  database_->Flush().IgnoreError();
}

void Store::Register(Kind kind, Indexer& indexer) { ledger_->Register(kind, indexer); }

void Store::OnDurable(std::function<void()> notify) { ledger_->OnDurable(std::move(notify)); }

void Store::Close() {
  housekeeper_ = {};
  queue_->Close();
}

Status Store::Lend(absl::FunctionRef<void(Reader&)> read, Access access) {
  if (access == Access::kMemory) return database_->ReadFromMemory(read);
  return access == Access::kSnapshot ? database_->ReadSnapshot(read) : database_->Read(read);
}

StatusOr<std::unique_ptr<Moment>> Store::Pin() { return database_->Pin(); }

Status Store::ErasePrefixes(Table table, std::span<const std::string> prefixes) {
  return database_->ErasePrefixes(table, prefixes);
}

void Store::Submit(std::unique_ptr<QueuedWrite> write) {
  const Status admitted = has_backlog_ && write->bytes() > 0 ? admission() : OkStatus();
  if (admitted.ok()) {
    queue_->Submit(std::move(write));
  } else {
    write->Finish(admitted);
  }
}

Status Store::health() const { return database_->health(); }

Status Store::admission() const {
  TERSE_TRY(health());
  const std::scoped_lock lock(backlog_mutex_);
  return backlog_;
}

bool Store::IsDurable(Stamp stamp) const { return ledger_->IsDurable(stamp); }

Origin Store::origin() const { return ledger_->origin(); }

LogIndex Store::committed_index() const { return ledger_->committed_index(); }

LogIndex Store::durable_index() const { return ledger_->durable_index(); }

void Store::AwaitDurableAfter(LogIndex index, const std::stop_token& stop) {
  queue_->AwaitDurableAfter(index, stop);
}

Status Store::TrimLog() {
  TERSE_ASSIGN(const Trim trim, ReadSnapshot([this, durable = durable_index()](Reader& reader) {
                 return MeasureTrim(reader, options_, clock_.Now(), durable, held_);
               }));
  {
    const std::scoped_lock lock(backlog_mutex_);
    backlog_ = trim.backlog;
    has_backlog_ = !backlog_.ok();
  }
  // The new bound is durable before any file goes, or a crash could leave a hole in the log.
  TERSE_ASSIGN(const LogIndex last, WriteAndWait([&trim](Transaction& transaction) {
                 MarkLog(transaction);
                 return StatusOr<LogIndex>(CommitTrim(transaction, trim));
               }));
  return database_->DropLogThrough(last);
}

Status Store::Compact() {
  const std::unique_lock alone(compacting_, std::try_to_lock);
  if (!alone) return Unavailable("a compaction is already running");
  TERSE_TRY(TrimLog());
  return database_->Compact();
}

void Store::CancelCompaction() { database_->CancelCompaction(); }

void Store::KeepHouse() {
  if (!health().ok()) return;
  Status status = TrimLog();
  // Even an idle store must move deleted data along, until compaction purges it.
  if (clock_.Elapsed() >= next_purge_) {
    next_purge_ = clock_.Elapsed() + 12h;
    status.Update(database_->Flush());
    status.Update(database_->StartDueCompactions());
  }
  if (!status.ok()) LogWarning(StrFormat("housekeeping failed: %s", MessageOf(status)));
}

StatusOr<LogState> Store::log_state() {
  return Read([this](Reader& reader) { return ReadLogState(reader, durable_index()); });
}

Usage Store::usage() { return database_->usage(); }

size_t Store::queued_bytes() const { return queue_->queued_bytes(); }

}  // namespace terse::store
