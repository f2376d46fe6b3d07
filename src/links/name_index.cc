#include "links/name_index.h"

#include <algorithm>
#include <string>
#include <utility>

#include "terse/base/bytes.h"
#include "terse/links/name.h"

namespace terse::links {
namespace {

std::string NameKey(std::string_view name) { return 'N' + Folded(name); }

std::vector<StoredLink> ReadNamesakes(store::Reader& reader, std::string_view key) {
  std::vector<StoredLink> links;
  const std::string ids = reader.Get(store::Table::kLookups, key).value_or("");
  for (ByteReader in(ids); !in.empty();) {
    if (auto link = StoredLink::Read(reader, in.Fixed64())) links.push_back(*std::move(link));
  }
  return links;
}

// Whether `other` and a link with the same folded name compete for one name.
bool Competes(const StoredLink& other, std::string_view name, bool chosen) {
  return other.name() == name || (chosen && other.chosen());
}

}  // namespace

std::optional<StoredLink> FindByName(store::Reader& reader, std::string_view name) {
  std::vector<StoredLink> links = ReadNamesakes(reader, NameKey(name));
  auto found = std::ranges::find(links, name, &StoredLink::name);
  if (found == links.end()) found = std::ranges::find_if(links, &StoredLink::chosen);
  if (found == links.end()) return std::nullopt;
  return std::move(*found);
}

std::vector<StoredLink> FindClaimants(store::Reader& reader, std::string_view alias) {
  std::vector<StoredLink> links = ReadNamesakes(reader, NameKey(alias));
  std::erase_if(links, [alias](const StoredLink& link) { return !Competes(link, alias, true); });
  return links;
}

void AddToNameIndex(store::Transaction& transaction, const Link& link) {
  std::string key = NameKey(link.name);
  std::string ids;  // Rising, so that of two links with one name, every node finds the earlier.
  size_t place = 0;
  for (const StoredLink& other : ReadNamesakes(transaction, key)) {
    const bool competes = Competes(other, link.name, link.chosen);
    if (competes && other.generation() > link.generation) return;
    if (!competes || other.generation() == link.generation) AppendFixed64(ids, other.id());
    if (other.id() < link.id) place = ids.size();
  }
  ids.insert(place, Fixed64(link.id));
  transaction.Put(store::Table::kLookups, std::move(key), std::move(ids));
}

}  // namespace terse::links
