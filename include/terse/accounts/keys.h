// API keys. Only a hash of each is stored; a key has 190 random bits, so a fast hash is enough.
#pragma once

#include <shared_mutex>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/any_invocable.h>

#include "terse/accounts/caller.h"
#include "terse/base/page.h"
#include "terse/base/random.h"
#include "terse/base/status.h"
#include "terse/store/store.h"

namespace terse::accounts {

struct ApiKey {
  store::Stamp id = 0;
  std::string name;
  std::string prefix;  // The start of the secret, to tell keys apart.
  Caller grants;
};

struct IssuedKey {
  ApiKey key;
  std::string secret;
};

// Safe to call from any thread. Only List waits for the disk.
class Keys final : private store::Indexer {
 public:
  // Must live until `store` is closed.
  static StatusOr<std::unique_ptr<Keys>> Open(store::Store& store, Entropy& entropy);

  StatusOr<Caller> Authenticate(std::string_view secret) const;

  void Create(std::string name, Caller grants, absl::AnyInvocable<void(StatusOr<IssuedKey>)> done);
  // Once `done` is called, the key opens nothing.
  void Revoke(store::Stamp id, absl::AnyInvocable<void(Status)> done);
  // Oldest first.
  StatusOr<Page<ApiKey>> List(const PageRequest& request);

  // The two halves of Create, for a key that must commit together with something else.
  std::string NewSecret();
  static ApiKey Add(store::Transaction& transaction, std::string name, Caller grants,
                    std::string_view secret);

 private:
  Keys(store::Store& store, Entropy& entropy) : store_(store), entropy_(entropy) {}

  void Update(store::Transaction& transaction, std::string_view key, const store::Record* before,
              const store::Record& after) override;
  void Reset(store::Reader& reader) override;

  store::Store& store_;
  Entropy& entropy_;
  mutable std::shared_mutex mutex_;
  absl::flat_hash_map<std::string, Caller> by_hash_;
};

}  // namespace terse::accounts
