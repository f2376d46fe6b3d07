#include "clicks/bulk.h"

#include <utility>

namespace terse::clicks {
namespace {

constexpr size_t kBytesPerTransaction = kMiB;

}  // namespace

std::optional<std::string> LooseReader::Get(store::Table table, std::string_view key) {
  std::optional<std::string> value;
  Fail(store_.Read([&](store::Reader& reader) { value = reader.Get(table, key); }));
  return value;
}

void LooseReader::Scan(store::Table table, std::string_view prefix, std::string_view from,
                       Visitor visit) {
  Fail(store_.Read([&](store::Reader& reader) { reader.Scan(table, prefix, from, visit); }));
}

void BulkWriter::Put(store::Table table, std::string key, std::optional<std::string> value) {
  bytes_ += key.size() + (value ? value->size() : 0);
  writes_.push_back({table, std::move(key), std::move(value)});
}

void BulkWriter::FlushIfFull() {
  if (bytes_ >= kBytesPerTransaction) Flush().IgnoreError();
}

// Each waits for the disk: were a failed sync to take back an earlier one unnoticed, a later one
// could publish a run with a hole in it.
Status BulkWriter::Flush() {
  if (status_.ok() && !writes_.empty()) {
    status_ = store_.WriteAndWait([this](store::Transaction& transaction) {
      for (auto& [table, key, value] : writes_) {
        if (value) {
          transaction.Put(table, std::move(key), *std::move(value));
        } else {
          transaction.Erase(table, std::move(key));
        }
      }
      return OkStatus();
    });
  }
  writes_.clear();
  bytes_ = 0;
  return status_;
}

}  // namespace terse::clicks
