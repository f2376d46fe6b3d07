// Keeps the indexes, the counters and the hot map in step with link records, whoever wrote them.
#pragma once

#include <cstdint>

#include "terse/links/hot_map.h"
#include "terse/store/transaction.h"

namespace terse::links {

class LinkIndexer final : public store::Indexer {
 public:
  explicit LinkIndexer(HotMap& hot_map) : hot_map_(hot_map) {}

  void Update(store::Transaction& transaction, std::string_view key, const store::Record* before,
              const store::Record& after) override;
  void Reset(store::Reader& reader) override;

 private:
  void Invalidate(store::Transaction& transaction, std::string_view name);

  HotMap& hot_map_;
};

// Not counting deleted ones.
uint64_t CountLinks(store::Reader& reader);
uint64_t CountDisplacedLinks(store::Reader& reader);

}  // namespace terse::links
