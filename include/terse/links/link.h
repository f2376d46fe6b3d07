// A short link.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "terse/accounts/caller.h"
#include "terse/base/clock.h"
#include "terse/links/destination.h"
#include "terse/store/stamp.h"

namespace terse::links {

// The stamp of the link's creation. It never changes, and is never used again.
using LinkId = store::Stamp;

inline constexpr uint32_t kMaxCacheSeconds = 365 * 24 * 3600;

enum class State : uint8_t { kScheduled, kActive, kExpired };

// When a link redirects: from its start, and up to but not at its expiry.
struct Window {
  State StateAt(Time now) const {
    if (expires_at && now >= *expires_at) return State::kExpired;
    return starts_at && now < *starts_at ? State::kScheduled : State::kActive;
  }
  bool bounded() const { return starts_at || expires_at; }

  std::optional<Time> starts_at;
  std::optional<Time> expires_at;
};

// What an edit may change.
struct Content {
  Destination destination;
  std::string title;
  std::string description;
  std::vector<std::string> tags;
  Window window;
  // Where absent, the installation's default at the time of the visit.
  std::optional<uint16_t> redirect_status;
  std::optional<uint32_t> cache_seconds;
};

struct Link {
  Time created_at() const { return store::TimeOf(id); }
  Time updated_at() const { return store::TimeOf(version); }

  LinkId id = 0;
  store::Stamp version = 0;  // The stamp of its latest change.
  std::string name;
  bool chosen = false;  // The name is an alias, not a generated code.
  // Another link had the same name and kept it. This one's now ends in "~" and its id.
  bool displaced = false;
  uint32_t generation = 0;  // How many deleted links had the name before.
  accounts::AccountId owner = accounts::kAdminAccount;
  Content content;
};

// Content as a user gave it. An absent member leaves the value as it is; an empty one clears it.
struct ContentPatch {
  std::optional<std::string> url;
  std::optional<std::string> title;
  std::optional<std::string> description;
  std::optional<std::vector<std::string>> tags;
  std::optional<std::optional<Time>> starts_at;
  std::optional<std::optional<Time>> expires_at;
  std::optional<std::optional<uint64_t>> redirect_status;
  std::optional<std::optional<uint64_t>> cache_seconds;
};

// A request for a link, as a user gave it.
struct NewLink {
  ContentPatch content;
  std::optional<std::string> alias;
  std::optional<uint64_t> length;  // Of the generated code.
  bool reuse = false;
};

Status CheckRedirectStatus(uint64_t status);

}  // namespace terse::links
