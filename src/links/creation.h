// One request to create links, from its checks to its answer.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "links/draft.h"
#include "links/planner.h"
#include "links/receipts.h"
#include "terse/cluster/claimant.h"
#include "terse/links/link_service.h"

namespace terse::links {

class Creation {
 public:
  // Checks all that needs no store, and so runs off the committing thread.
  Creation(CreateRequest request, const Options& options, Planner& planner);

  bool has_alias() const { return has_alias_; }
  size_t bytes() const { return bytes_; }
  // The answer, if it needs no store.
  std::optional<Outcomes> Refusal() const;

  // As for cluster::Claimant. A single node has no verdicts.
  std::vector<cluster::Name> Wanted(store::Transaction& transaction);
  StatusOr<Outcomes> Commit(store::Transaction& transaction, const cluster::Verdicts& verdicts);

 private:
  StatusOr<std::optional<Outcomes>> Earlier(store::Transaction& transaction) const;
  StatusOr<Created> Create(store::Transaction& transaction, StatusOr<Draft>& draft,
                           const cluster::Verdicts& verdicts);

  Planner* planner_;
  std::vector<StatusOr<Draft>> drafts_;
  std::optional<Receipt> receipt_;
  bool has_alias_ = false;
  size_t bytes_ = 0;
};

}  // namespace terse::links
