// A store's files, in memory. Every value is kept under the number of its write, so that the state
// of any moment can be read, and gone back to.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "terse/store/log_entry.h"
#include "terse/store/reader.h"
#include "terse/store/transaction.h"

namespace terse::simulation {

class Disk {
 public:
  using WriteNumber = uint64_t;

  // The disk as it was after one write.
  class View final : public store::Reader {
   public:
    View(const Disk& disk, WriteNumber last) : disk_(disk), last_(last) {}

    std::optional<std::string> Get(store::Table table, std::string_view key) override;
    void Scan(store::Table table, std::string_view prefix, std::string_view from,
              Visitor visit) override;

   private:
    const Disk& disk_;
    WriteNumber last_;
  };

  WriteNumber written() const { return written_; }
  WriteNumber synced() const { return synced_; }
  View Latest() const { return {*this, written_}; }
  View Durable() const { return {*this, synced_}; }

  void Write(const store::Mutations& mutations);
  void SyncThrough(WriteNumber last) { synced_ = last; }
  // Forgets the writes after `last`, and makes the rest durable.
  void KeepThrough(WriteNumber last);
  // From every view, as deleting files does.
  void DropLogThrough(store::LogIndex last);

 private:
  struct Version {
    WriteNumber write;
    std::optional<std::string> value;
  };
  using Versions = std::vector<Version>;  // Oldest first.
  using Keys = std::map<std::string, Versions, std::less<>>;

  static const std::string* ValueAt(const Versions& versions, WriteNumber last);
  Keys& keys(store::Table table) { return tables_.at(static_cast<size_t>(table)); }
  const Keys& keys(store::Table table) const { return tables_.at(static_cast<size_t>(table)); }

  std::array<Keys, store::kTableCount> tables_;
  WriteNumber written_ = 0;
  WriteNumber synced_ = 0;
};

}  // namespace terse::simulation
