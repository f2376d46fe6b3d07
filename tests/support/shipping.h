// Log shipping by hand, for tests of what a store does with another node's entries.
#pragma once

#include <string>
#include <vector>

#include "support/store_rig.h"
#include "terse/store/change_log.h"

namespace terse::testing {

// The entries that are not trimmed, as they are shipped.
inline std::vector<std::string> EncodedLog(store::Store& store) {
  return Must(store.ReadSnapshot([](store::Reader& reader) {
    std::vector<std::string> entries;
    const store::LogIndex head = store::ReadHead(reader).index;
    for (store::LogIndex index = store::ReadTrimmed(reader).index; index < head;) {
      entries.push_back(store::ReadEncodedEntry(reader, ++index));
    }
    return entries;
  }));
}

// In one transaction.
inline Status Replay(store::Store& store, const std::vector<std::string>& entries) {
  return store.WriteAndWait([&entries](store::Transaction& transaction) {
    for (const std::string& entry : entries) TERSE_TRY(transaction.Replay(entry));
    return OkStatus();
  });
}

inline void Ship(store::Store& from, store::Store& to) { Must(Replay(to, EncodedLog(from))); }

}  // namespace terse::testing
