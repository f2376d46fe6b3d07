#include "terse/accounts/keys.h"

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include <catch2/catch.hpp>

#include "support/store_rig.h"

namespace terse::accounts {
namespace {

using testing::Must;
using testing::Pending;

class KeyRig {
 public:
  KeyRig() : keys(Must(Keys::Open(storage.store(), storage.entropy))) {}
  ~KeyRig() { storage.Close(); }

  void Restart() {
    storage.Restart();
    keys = Must(Keys::Open(storage.store(), storage.entropy));
  }

  StatusOr<IssuedKey> Create(std::string name, Caller grants = Caller::Admin()) const {
    Pending<StatusOr<IssuedKey>> issued;
    keys->Create(std::move(name), grants, issued.Callback());
    return issued.Await();
  }

  Status Revoke(store::Stamp id) const {
    Pending<Status> revoked;
    keys->Revoke(id, revoked.Callback());
    return revoked.Await();
  }

  bool Opens(std::string_view secret) const { return keys->Authenticate(secret).ok(); }

  testing::StoreRig storage;
  std::unique_ptr<Keys> keys;
};

TEST_CASE_METHOD(KeyRig, "A key grants its scopes, and only its hash is stored", "[keys]") {
  const auto [key, secret] = Must(Create("the deploy job", {7, Scopes().With(Scope::kWrite)}));
  CHECK_THAT(secret, Catch::StartsWith(key.prefix) && Catch::Matches("terse_[0-9A-Za-z]{36}"));
  CHECK(storage.FilesHold("the deploy job"));  // The write-ahead log is not compressed.
  CHECK_FALSE(storage.FilesHold(secret.substr(key.prefix.size(), 8)));

  Restart();
  const Caller caller = Must(keys->Authenticate(secret));
  CHECK(caller.account == 7);
  CHECK(caller.scopes.Allow(Scope::kWrite));
  CHECK_FALSE(caller.scopes.Allow(Scope::kRead));
  CHECK_FALSE(caller.scopes.Allow(Scope::kAdmin));
  for (const std::string& wrong : {std::string(), key.prefix, secret + ' ', Digest(secret)}) {
    CHECK(absl::IsUnauthenticated(keys->Authenticate(wrong).status()));
  }
}

TEST_CASE_METHOD(KeyRig, "A revoked key opens nothing, at once and for good", "[keys]") {
  const IssuedKey revoked = Must(Create("revoked"));
  const IssuedKey kept = Must(Create("kept"));
  REQUIRE(Revoke(revoked.key.id).ok());
  for (int start = 0; start < 2; ++start) {
    CHECK_FALSE(Opens(revoked.secret));
    CHECK_FALSE(Opens(""));
    CHECK(Opens(kept.secret));
    CHECK(absl::IsNotFound(Revoke(revoked.key.id)));
    Restart();
  }
  CHECK(absl::IsNotFound(Revoke(12'345)));
}

TEST_CASE_METHOD(KeyRig, "A key's name has 1 to 100 characters", "[keys]") {
  for (const std::string& name : {std::string(), std::string(101, 'a'), std::string("\xff")}) {
    CHECK(absl::IsFailedPrecondition(Create(name).status()));
  }
  CHECK(Create(std::string(99, 'a') + "🎈").ok());
}

TEST_CASE_METHOD(KeyRig, "Keys are listed oldest first, less the revoked", "[keys]") {
  for (const char name : std::string("aXbcXXdX")) {
    const IssuedKey issued = Must(Create({name}));
    if (name == 'X') Must(Revoke(issued.key.id));
  }
  const auto pages = [this](size_t limit) {
    std::string names;
    for (PageRequest request{.limit = limit, .first = {}};; names += '|') {
      const Page<ApiKey> page = Must(keys->List(request));
      for (const ApiKey& key : page.items) names += key.name;
      if (!page.next) return names;
      request.first = page.next;
    }
  };
  CHECK(pages(1) == "a|b|c|d");
  CHECK(pages(3) == "abc|d");
  CHECK(pages(4) == "abcd");
}

TEST_CASE_METHOD(KeyRig, "After a failed sync, keys work as the store has them", "[keys]") {
  const IssuedKey issued = Must(Create("key"));
  storage.disk.SetSyncs(testing::Syncs::kFailAndForget);
  REQUIRE(absl::IsUnavailable(Revoke(issued.key.id)));
  storage.disk.SetSyncs(testing::Syncs::kWork);
  REQUIRE(storage.AwaitRecovery());
  CHECK(Must(keys->List({})).items.size() == 1);
  CHECK(Opens(issued.secret));
}

TEST_CASE_METHOD(KeyRig, "A key works while others come and go", "[keys][concurrent]") {
  const std::string secret = Must(Create("steady")).secret;
  std::atomic<int> refusals = 0;
  {
    const std::jthread user([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::yield()) refusals += Opens(secret) ? 0 : 1;
    });
    for (int i = 0; i < 100; ++i) {
      const IssuedKey issued = Must(Create("brief"));
      if (i % 2 == 0) Must(Revoke(issued.key.id));
      REQUIRE(Opens(issued.secret) == (i % 2 != 0));
    }
  }
  CHECK(refusals == 0);
}

}  // namespace
}  // namespace terse::accounts
