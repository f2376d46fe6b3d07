// The part of each write that needs the store, and so runs on the committing thread.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "links/code_generator.h"
#include "links/draft.h"
#include "links/loops.h"
#include "terse/links/link_service.h"
#include "terse/links/options.h"
#include "terse/store/transaction.h"

namespace terse::links {

// A method that fails has changed nothing.
class Planner {
 public:
  Planner(const Options& options, CodeGenerator codes, bool in_cluster)
      : options_(options),
        codes_(std::move(codes)),
        loops_(options.public_url),
        in_cluster_(in_cluster) {}

  // What a cluster must grant before Create may use `alias`. Nothing if it is taken.
  std::optional<cluster::Name> NameToClaim(store::Reader& reader, std::string_view alias) const;
  StatusOr<Created> Create(store::Transaction& transaction, Draft draft);
  StatusOr<Link> Edit(store::Transaction& transaction, const LinkSelector& selector,
                      ContentPatch patch);
  static Status Delete(store::Transaction& transaction, const LinkSelector& selector);

 private:
  std::optional<Link> FindTwin(store::Transaction& transaction, const Draft& draft) const;

  const Options& options_;
  CodeGenerator codes_;
  LoopGuard loops_;
  const bool in_cluster_;
};

// Fails for a tombstone, and for another version than the selected one.
StatusOr<Link> Select(store::Reader& reader, const LinkSelector& selector);

}  // namespace terse::links
