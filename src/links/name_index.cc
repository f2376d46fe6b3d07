#include "links/name_index.h"

#include <algorithm>
#include <string>
#include <utility>

#include "terse/base/bytes.h"
#include "terse/links/name.h"

namespace terse::links {
namespace {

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

// A snapshot may bring the tombstone of a later generation before that of an earlier one. So the
// earlier link stays, although it still looks live.
bool Predates(const StoredLink& live, const StoredLink& tombstone) {
  return !live.deleted() && tombstone.deleted() && live.generation() < tombstone.generation();
}

void Displace(store::Transaction& transaction, LinkId id, const store::Record& record) {
  if (record.deleted()) return;
  transaction.Afterwards([&transaction, id, renamed = EncodeDisplacement(id, record)] {
    transaction.Apply(store::Kind::kLink, KeyOf(id), renamed);
  });
}

}  // namespace

std::string NameKey(std::string_view name) { return 'N' + Folded(name); }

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

void AddToNameIndex(store::Transaction& transaction, const Link& link,
                    const store::Record& record) {
  std::string key = NameKey(link.name);
  const std::vector<StoredLink> namesakes = ReadNamesakes(transaction, key);
  const StoredLink added(link.id, record);
  const auto competes = [&](const StoredLink& other) {
    return Competes(other, link.name, link.chosen) && !Predates(added, other) &&
           !Predates(other, added);
  };
  const auto wins = [&](const StoredLink& other) {
    return competes(other) &&
           std::pair(other.generation(), link.id) > std::pair(link.generation, other.id());
  };
  if (std::ranges::any_of(namesakes, wins)) {
    Displace(transaction, link.id, record);
    return;
  }
  std::string ids = Fixed64(link.id);
  for (const StoredLink& other : namesakes) {
    if (competes(other)) {
      Displace(transaction, other.id(), other.record());
    } else {
      ids.insert(Predates(other, added) ? 0 : ids.size(), Fixed64(other.id()));
    }
  }
  transaction.Put(store::Table::kLookups, std::move(key), std::move(ids));
}

void RemoveFromNameIndex(store::Transaction& transaction, const Link& link) {
  std::string key = NameKey(link.name);
  std::string ids;
  for (const StoredLink& other : ReadNamesakes(transaction, key)) {
    if (other.id() != link.id) AppendFixed64(ids, other.id());
  }
  if (ids.empty()) {
    transaction.Erase(store::Table::kLookups, std::move(key));
  } else {
    transaction.Put(store::Table::kLookups, std::move(key), std::move(ids));
  }
}

}  // namespace terse::links
