#include "links/scan_index.h"

#include <algorithm>
#include <utility>

#include <absl/functional/function_ref.h>

#include "links/code_generator.h"
#include "links/stored_link.h"
#include "terse/base/bytes.h"
#include "terse/base/random.h"
#include "terse/links/name.h"

namespace terse::links {
namespace {

// Each match is checked against its record, so the hash need only make false ones rare.
constexpr size_t kReuseHashBytes = 4;
constexpr std::string_view kDisplacedPrefix = "D";

std::string TagPrefix(std::string_view tag) {
  std::string prefix = "T";
  AppendSized(prefix, Folded(tag));
  return prefix;
}

store::Record Essence(const Link& link) {
  if (std::ranges::is_sorted(link.content.tags)) return EncodeNameless(link);
  Link sorted = link;
  std::ranges::sort(sorted.content.tags);
  return EncodeNameless(sorted);
}

// A private code is reused only for a request that asks for one just as long.
std::string ReusePrefix(const Link& link, size_t length) {
  const HashKey key = {static_cast<unsigned char>(length >= kPrivateCodeLength ? length : 0)};
  return 'R' + Fixed64(KeyedHash(key, Essence(link).bytes())).substr(0, kReuseHashBytes);
}

// Stops when `visit` returns false.
void ForEachLink(store::Reader& reader, std::string_view prefix, LinkId first,
                 absl::FunctionRef<bool(Link&& link)> visit) {
  const auto read = [&](std::string_view key, std::string_view /*value*/) {
    const std::optional<StoredLink> stored = StoredLink::Read(reader, IdIn(key));
    // The scan sees the index as it began, and the link may have gone since.
    return stored && (stored->deleted() || visit(stored->Decode()));
  };
  reader.Scan(store::Table::kScans, prefix, KeyOf(first), read);
}

}  // namespace

std::vector<std::string> ScanKeysOf(const Link& link) {
  const std::string id = KeyOf(link.id);
  std::vector<std::string> keys;
  if (!link.chosen) keys.push_back(ReusePrefix(link, link.name.size()) + id);
  for (const std::string& tag : link.content.tags) keys.push_back(TagPrefix(tag) + id);
  if (link.displaced) keys.push_back(std::string(kDisplacedPrefix) + id);
  return keys;
}

Page<Link> ListLinks(store::Reader& reader, const std::optional<std::string>& tag,
                     const PageRequest& request) {
  Page<Link> page;
  const auto add = [&](Link&& link) {
    if (page.items.size() == request.limit) {
      page.next = link.id;
      return false;
    }
    page.items.push_back(std::move(link));
    return true;
  };
  const LinkId first = request.first.value_or(UINT64_MAX);
  if (tag) {
    ForEachLink(reader, TagPrefix(*tag), first, add);
  } else {
    reader.ScanRecords(store::Kind::kLink, KeyOf(first), [&](auto key, const auto& record) {
      return add(DecodeLink(IdIn(key), record));
    });
  }
  return page;
}

std::optional<Link> ReadLink(store::Reader& reader, LinkId id) {
  const std::optional<store::Record> record = reader.GetRecord(store::Kind::kLink, KeyOf(id));
  if (!record || record->deleted()) return std::nullopt;
  return DecodeLink(id, *record);
}

std::vector<LinkId> IdsWithTag(store::Reader& reader, std::string_view tag) {
  std::vector<LinkId> ids;
  reader.Scan(store::Table::kScans, TagPrefix(tag), "",
              [&ids](std::string_view key, auto /*value*/) {
                ids.push_back(IdIn(key));
                return true;
              });
  std::ranges::reverse(ids);
  return ids;
}

std::vector<Link> ListDisplaced(store::Reader& reader, size_t limit) {
  std::vector<Link> links;
  ForEachLink(reader, kDisplacedPrefix, UINT64_MAX, [&](Link&& link) {
    links.push_back(std::move(link));
    return links.size() < limit;
  });
  return links;
}

bool Interchangeable(const Link& a, const Link& b) { return Essence(a) == Essence(b); }

std::optional<Link> FindReusable(store::Reader& reader, const Link& wanted, size_t length) {
  std::optional<Link> found;
  ForEachLink(reader, ReusePrefix(wanted, length), UINT64_MAX, [&](Link&& link) {
    if (link.name.size() >= length && Interchangeable(link, wanted)) found = std::move(link);
    return !found;
  });
  return found;
}

}  // namespace terse::links
