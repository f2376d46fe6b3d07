// Idempotency keys. A receipt commits with the links that it is for, and lets a repeated request
// be answered as the first was. It holds no destination, since the repeat brings its own, so
// deleting a link leaves nothing readable behind.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "links/draft.h"
#include "terse/accounts/caller.h"
#include "terse/links/link_service.h"
#include "terse/store/transaction.h"

namespace terse::links {

class Receipt {
 public:
  Receipt(accounts::AccountId account, std::string_view idempotency_key,
          std::span<const StatusOr<Draft>> drafts);

  // The first request's outcomes, or nothing if this is the first. `drafts` as for the constructor.
  StatusOr<std::optional<Outcomes>> Replay(store::Transaction& transaction,
                                           std::span<const StatusOr<Draft>> drafts) const;
  void Save(store::Transaction& transaction, const Outcomes& outcomes) const;

 private:
  std::string key_;
  std::string digest_;  // Of what the request means, so that its spacing and order do not matter.
};

}  // namespace terse::links
