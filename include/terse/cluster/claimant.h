// Taking a name that only one caller in the whole cluster may have.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "terse/base/status.h"
#include "terse/store/transaction.h"

namespace terse::cluster {

struct Name {
  std::string key;  // The first byte says what sort of name it is.
  // The slot whose node could take the name without asking, and so must agree.
  std::optional<uint8_t> generator;
};

// For each Name::key: OK if it is granted, or else why not.
using Verdicts = absl::flat_hash_map<std::string, Status>;

// A write that needs names. By the time that one is granted, the transaction shows every earlier
// use of it, in any region.
class Claimant {
 public:
  virtual ~Claimant() = default;

  // The names that it needs and that look free. Called any number of times, on the committing
  // thread, and changes nothing.
  virtual std::vector<Name> Wanted(store::Transaction& transaction) = 0;
  // Called at most once, straight after Wanted, with a verdict for each of those names.
  virtual void Commit(store::Transaction& transaction, const Verdicts& verdicts) = 0;
  // As for store::QueuedWrite.
  virtual void Finish(const Status& stored) = 0;
  virtual size_t bytes() const = 0;
};

// Whether any region is claiming the name. A generator must pass over it.
bool IsClaimed(store::Reader& reader, std::string_view key);
// Whether the store has part of a snapshot, and so may have a record without those that came first.
bool HasPartOfSnapshot(store::Reader& reader);

}  // namespace terse::cluster
