#include "links/link_indexer.h"

#include <algorithm>
#include <utility>

#include "links/code_generator.h"
#include "links/name_index.h"
#include "links/scan_index.h"
#include "links/stored_link.h"
#include "terse/links/name.h"

namespace terse::links {
namespace {

constexpr std::string_view kLinksCounter = "links";
constexpr std::string_view kDisplacedCounter = "displaced";

void Count(store::Transaction& transaction, std::string_view counter, bool was, bool is) {
  if (was != is) transaction.AddToCounter(counter, is ? 1 : -1);
}

void ReplaceScanKeys(store::Transaction& transaction, const std::vector<std::string>& old_keys,
                     std::vector<std::string> new_keys) {
  for (const std::string& key : old_keys) {
    if (std::erase(new_keys, key) == 0) transaction.Erase(store::Table::kScans, key);
  }
  for (std::string& key : new_keys) transaction.Put(store::Table::kScans, std::move(key), {});
}

}  // namespace

void LinkIndexer::Update(store::Transaction& transaction, std::string_view key,
                         const store::Record* before, const store::Record& after) {
  using Keys = std::vector<std::string>;
  const LinkId id = IdIn(key);
  const Link link = DecodeLink(id, after);
  const Link old = before != nullptr ? DecodeLink(id, *before) : Link();
  const bool was_live = before != nullptr && !before->deleted();
  const bool is_live = !after.deleted();

  ReplaceScanKeys(transaction, was_live ? ScanKeysOf(old) : Keys(),
                  is_live ? ScanKeysOf(link) : Keys());
  Count(transaction, kLinksCounter, was_live, is_live);
  Count(transaction, kDisplacedCounter, was_live && old.displaced, is_live && link.displaced);
  if (before == nullptr && !link.chosen) CountCode(transaction, link.name);

  if (before != nullptr && old.name != link.name) {
    RemoveFromNameIndex(transaction, old);
    Invalidate(transaction, old.name);
  }
  if (old.name != link.name) AddToNameIndex(transaction, link, after);
  // Also for a new link: a read that found nothing may be in flight, and no visit may join it now.
  Invalidate(transaction, link.name);
}

void LinkIndexer::Invalidate(store::Transaction& transaction, std::string_view name) {
  transaction.OnCommit([this, hash = HotMap::HashOf(Folded(name))] { hot_map_.Invalidate(hash); });
}

void LinkIndexer::Reset(store::Reader& /*reader*/) { hot_map_.Clear(); }

uint64_t CountLinks(store::Reader& reader) { return reader.GetCounter(kLinksCounter); }

uint64_t CountDisplacedLinks(store::Reader& reader) { return reader.GetCounter(kDisplacedCounter); }

}  // namespace terse::links
