// Numbers for referrer hosts and region names, so that clicks and tallies hold no text. They are
// this node's own, like everything that it derives from the log.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "clicks/click.h"
#include "terse/store/transaction.h"

namespace terse::clicks {

// Each list of names is numbered apart. The values are stored.
enum class NameList : char { kReferrers = 'r', kRegions = 'g' };

struct NewName {
  NameList list;
  NameId id;
  std::string name;
};

// For one thread at a time.
class Dictionary {
 public:
  explicit Dictionary(NameList list) : list_(list) {}

  // The name's number. One that is new is appended to `added`, for the fold to Save. Only so many
  // are taken in each hour, and the rest are kOtherName: endless names cannot fill the disk.
  NameId Intern(store::Reader& reader, const std::string& name, Time now,
                std::vector<NewName>& added);
  // Once every added name is saved, the cache may forget.
  void TrimCache();

  static void Save(store::Transaction& transaction, const NewName& name);
  // Nothing if it has not been saved.
  static std::optional<std::string> NameOf(store::Reader& reader, NameList list, NameId id);

 private:
  const NameList list_;
  absl::flat_hash_map<std::string, NameId> cache_;
  NameId next_ = 0;  // 0 until it is read.
  Time hour_;
  size_t added_in_hour_ = 0;
};

}  // namespace terse::clicks
