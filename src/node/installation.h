// What is decided once, at an installation's first start.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "terse/accounts/keys.h"
#include "terse/base/random.h"
#include "terse/base/status.h"
#include "terse/store/store.h"

namespace terse::node {

// The keys are zero on an empty node, which serves nothing. They are set when it founds an
// installation or is sent one, and never change afterwards.
class Installation final : private store::Indexer {
 public:
  // Must live until `store` is closed.
  static StatusOr<std::unique_ptr<Installation>> Open(store::Store& store, accounts::Keys& keys,
                                                      Entropy& entropy, std::string admin_key_path);

  // Only if none exists. Writes its first admin key to the file.
  Status Found(store::Transaction& transaction);

  bool exists() const { return slot_key_ != HashKey(); }
  const HashKey& slot_key() const { return slot_key_; }
  const HashKey& visitor_key() const { return visitor_key_; }

 private:
  Installation(accounts::Keys& keys, Entropy& entropy, std::string admin_key_path)
      : keys_(keys), entropy_(entropy), admin_key_path_(std::move(admin_key_path)) {}

  void Load(store::Reader& reader, const store::Record& record);
  void Update(store::Transaction& transaction, std::string_view key, const store::Record* before,
              const store::Record& after) override;
  void Reset(store::Reader& /*reader*/) override {}

  accounts::Keys& keys_;
  Entropy& entropy_;
  const std::string admin_key_path_;
  HashKey slot_key_{};
  HashKey visitor_key_{};
};

}  // namespace terse::node
