// Reading and writing the store in jobs that are too long for one read or one transaction.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "terse/store/store.h"

namespace terse::clicks {

// Holds nothing of the store between calls, so the job may write as it goes. That suits only data
// that no other thread changes.
class LooseReader final : public store::Reader {
 public:
  explicit LooseReader(store::Store& store) : store_(store) {}

  std::optional<std::string> Get(store::Table table, std::string_view key) override;
  void Scan(store::Table table, std::string_view prefix, std::string_view from,
            Visitor visit) override;

 private:
  store::Store& store_;
};

// Gathers writes into durable transactions, small enough not to hold up others. After a failure it
// writes nothing more.
class BulkWriter {
 public:
  explicit BulkWriter(store::Store& store) : store_(store) {}

  // No value erases the key.
  void Put(store::Table table, std::string key, std::optional<std::string> value);
  // The writes since the last call of either commit together.
  void FlushIfFull();
  Status Flush();

  const Status& status() const { return status_; }

 private:
  struct Write {
    store::Table table;
    std::string key;
    std::optional<std::string> value;
  };

  store::Store& store_;
  std::vector<Write> writes_;
  size_t bytes_ = 0;
  Status status_;
};

}  // namespace terse::clicks
