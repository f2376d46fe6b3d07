#include "simulation/disk.h"

#include <ranges>
#include <utility>

#include "terse/base/bytes.h"

namespace terse::simulation {

using store::Table;

const std::string* Disk::ValueAt(const Versions& versions, WriteNumber last) {
  for (const auto& version : std::views::reverse(versions)) {
    if (version.write <= last) return version.value ? &*version.value : nullptr;
  }
  return nullptr;
}

std::optional<std::string> Disk::View::Get(Table table, std::string_view key) {
  const Keys& keys = disk_.keys(table);
  const auto found = keys.find(key);
  const std::string* value = found != keys.end() ? ValueAt(found->second, last_) : nullptr;
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

void Disk::View::Scan(Table table, std::string_view prefix, std::string_view from, Visitor visit) {
  const Keys& keys = disk_.keys(table);
  for (auto at = keys.lower_bound(std::string(prefix).append(from));
       at != keys.end() && at->first.starts_with(prefix); ++at) {
    const std::string* value = ValueAt(at->second, last_);
    if (value != nullptr && !visit(std::string_view(at->first).substr(prefix.size()), *value))
      break;
  }
}

void Disk::Write(const store::Mutations& mutations) {
  ++written_;
  for (const auto& [table, prefix] : mutations.erased_prefixes) {
    for (auto at = keys(table).lower_bound(prefix);
         at != keys(table).end() && at->first.starts_with(prefix); ++at) {
      at->second.push_back({written_, std::nullopt});
    }
  }
  for (size_t table = 0; table < tables_.size(); ++table) {
    for (const auto& [key, value] : mutations.writes[table]) {
      tables_[table][key].push_back({written_, value});
    }
  }
}

void Disk::KeepThrough(WriteNumber last) {
  synced_ = last;
  if (std::exchange(written_, last) == last) return;
  for (Keys& keys : tables_) {
    for (auto& [key, versions] : keys) {
      while (!versions.empty() && versions.back().write > last) versions.pop_back();
    }
  }
}

void Disk::DropLogThrough(store::LogIndex last) {
  Keys& log = keys(Table::kLog);
  log.erase(log.begin(), log.upper_bound(Fixed64(last)));
}

}  // namespace terse::simulation
