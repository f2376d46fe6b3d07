// State that a follower derives from events. It cannot be merged or built again from records, so a
// snapshot replaces it whole: the copy is staged beside it, and adopted once all has arrived.
#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "terse/base/status.h"
#include "terse/store/log_entry.h"
#include "terse/store/store.h"

namespace terse::store {

struct KeySpace {
  Table table{};
  std::string prefix;
};

struct Derived {
  std::string follower;
  // What the follower reads. It must count an event once, however often and in whatever order it
  // comes, since it reads the whole log again after an adoption.
  ChangeFilter wanted = nullptr;
  std::vector<KeySpace> spaces;
  // Whether the stored state stands exactly at the follower's cursor.
  bool (*at_rest)(Reader& reader) = nullptr;
  // Takes another node's log indexes out of a value. Nothing leaves the key out.
  std::optional<std::string> (*localise)(Table table, std::string_view key,
                                         std::string_view value) = nullptr;
};

// Drops whatever is staged, and returns the number of a new copy. Not while one awaits adoption.
uint64_t BeginStaging(Transaction& transaction);
void Stage(Transaction& transaction, uint64_t copy, Table table, std::string_view key,
           std::string value);
// The latest copy is whole. The log is kept from now until its adoption.
void FinishStaging(Transaction& transaction);
bool AwaitsAdoption(Reader& reader);

// Puts a whole copy, if there is one, in place of the follower's state, and moves its cursor to the
// start of the log. Nothing else may use that state meanwhile, or after a failure. After a
// failure, a stop or a crash, the next call goes on from there.
Status Adopt(Store& store, const Derived& derived, const std::stop_token& stop = {});

}  // namespace terse::store
