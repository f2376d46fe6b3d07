#include "clicks/dictionary.h"

#include <algorithm>
#include <array>

namespace terse::clicks {
namespace {

using store::Table;

constexpr size_t kNewNamesPerHour = 5'000;
// The hourly allowance tapers as the list nears this size, which it never passes.
constexpr size_t kMaxNames = 5'000'000;
constexpr size_t kTaperHours = 500;
constexpr size_t kCachedNames = 100'000;
constexpr auto kFixedNames = std::to_array<std::string_view>({"unknown", "other", "direct"});
static_assert(kFixedNames.size() == kFirstFreeName);

std::string KeyOfName(NameList list, std::string_view name) {
  return std::string{'I', static_cast<char>(list)}.append(name);
}

std::string KeyOfId(NameList list, NameId id) {
  return std::string{'J', static_cast<char>(list)}.append(Varint(id));
}

std::string CounterOf(NameList list) { return std::string("names/") + static_cast<char>(list); }

}  // namespace

NameId Dictionary::Intern(store::Reader& reader, const std::string& name, Time now,
                          std::vector<NewName>& added) {
  if (const auto cached = cache_.find(name); cached != cache_.end()) return cached->second;
  if (const auto* fixed = std::ranges::find(kFixedNames, name); fixed != kFixedNames.end()) {
    return fixed - kFixedNames.begin();
  }
  if (const auto stored = reader.Get(Table::kLookups, KeyOfName(list_, name))) {
    const NameId id = store::NumberIn(*stored);
    if (cache_.size() < 2 * kCachedNames) cache_[name] = id;
    return id;
  }
  const NameId first_free =
      next_ != 0 ? next_ : kFirstFreeName + reader.GetCounter(CounterOf(list_));
  const Time hour = std::chrono::floor<std::chrono::hours>(now);
  // Segments that come late share the allowance of the latest hour, unless the clock was set back.
  if (hour > hour_ || hour + std::chrono::days(1) < hour_) {
    hour_ = hour;
    added_in_hour_ = 0;
  }
  const size_t allowance = std::min(kNewNamesPerHour, (kMaxNames - first_free) / kTaperHours);
  if (!reader.status().ok() || added_in_hour_ >= allowance) return kOtherName;
  ++added_in_hour_;
  next_ = first_free + 1;
  added.push_back({list_, first_free, name});
  return cache_[name] = first_free;
}

void Dictionary::TrimCache() {
  if (cache_.size() > kCachedNames) cache_.clear();
}

void Dictionary::Save(store::Transaction& transaction, const NewName& name) {
  transaction.Put(Table::kLookups, KeyOfName(name.list, name.name), Varint(name.id));
  transaction.Put(Table::kLookups, KeyOfId(name.list, name.id), name.name);
  transaction.AddToCounter(CounterOf(name.list), 1);
}

std::optional<std::string> Dictionary::NameOf(store::Reader& reader, NameList list, NameId id) {
  if (id < kFirstFreeName) return std::string(kFixedNames.at(id));
  return reader.Get(Table::kLookups, KeyOfId(list, id));
}

}  // namespace terse::clicks
