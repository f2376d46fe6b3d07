#include "support/store_rig.h"

#include <algorithm>
#include <filesystem>

#include "support/eventually.h"
#include "terse/base/files.h"
#include "terse/store/change_log.h"

namespace terse::testing {

StoreRig::StoreRig() {
  options.path = directory / "db";
  options.cache_bytes = 8 * kMiB;
  options.write_buffer_bytes = 8 * kMiB;
  options.env = disk.env();
  Must(Open());
}

Status StoreRig::Open() {
  TERSE_ASSIGN(store_, store::Store::Open(options, clock, entropy));
  return OkStatus();
}

void StoreRig::Restart() {
  Close();
  Must(Open());
}

bool StoreRig::AwaitRecovery() {
  return Eventually([this] {
    clock.Advance(std::chrono::seconds(1));
    return store_->WriteAndWait([](store::Transaction&) { return OkStatus(); }).ok();
  });
}

Pending<Status> StoreRig::StartPut(std::string key, std::string text, store::Ack ack) {
  const size_t bytes = text.size();
  auto plan = [key = std::move(key), text = std::move(text)](store::Transaction& transaction) {
    transaction.Apply(kNote, key, store::Record().Add(kNoteText, text, transaction.NextStamp()));
    return OkStatus();
  };
  Pending<Status> stored;
  store_->Write(ack, bytes, std::move(plan), stored.Callback());
  return stored;
}

Status StoreRig::Put(std::string key, std::string text, store::Ack ack) {
  return StartPut(std::move(key), std::move(text), ack).Await();
}

std::string StoreRig::Get(std::string_view key) {
  return Must(store_->Read([key](store::Reader& reader) {
    return std::string(reader.GetRecord(kNote, key).value_or(store::Record()).Get(kNoteText));
  }));
}

std::vector<store::LogEntry> StoreRig::ReadLog() {
  const store::LogState log = Must(store_->log_state());
  return Must(store_->Read([&log](store::Reader& reader) {
    return store::ReadEntries(reader, log.trimmed, log.durable, SIZE_MAX);
  }));
}

bool StoreRig::FilesHold(std::string_view bytes) const {
  return std::ranges::any_of(std::filesystem::directory_iterator(options.path), [&](auto& file) {
    return ReadFile(file.path(), SIZE_MAX).value_or("").find(bytes) != std::string::npos;
  });
}

}  // namespace terse::testing
