// A link as a store record.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "terse/links/catalog.h"
#include "terse/links/link.h"
#include "terse/links/route.h"
#include "terse/store/reader.h"
#include "terse/store/record.h"

namespace terse::links {

// A link or its tombstone, decoded only as far as it is asked.
class StoredLink {
 public:
  StoredLink(LinkId id, store::Record record) : id_(id), record_(std::move(record)) {}

  // Fails the reader if there is none: an id comes from an index, and records are never removed.
  static std::optional<StoredLink> Read(store::Reader& reader, LinkId id);

  LinkId id() const { return id_; }
  const store::Record& record() const { return record_; }
  bool deleted() const { return record_.deleted(); }
  std::string_view name() const;
  bool chosen() const;
  uint32_t generation() const;

  // A tombstone's content is empty.
  Link Decode() const;
  // Points into this object.
  Route route() const;

 private:
  LinkId id_;
  store::Record record_;
};

Link DecodeLink(LinkId id, const store::Record& record);
// The record of a new link.
store::Record EncodeLink(const Link& link);
store::Record EncodeNameless(const Link& link);
// Merged into `record`, moves the link to a name of its own. Every node makes the same bytes.
store::Record EncodeDisplacement(LinkId id, const store::Record& record);

using FieldSet = std::bitset<64>;  // By tag.
FieldSet FieldsNamedBy(const ContentPatch& patch);
// Merged into the record of `link`, gives it `content`. It has the fields that differ, and `also`.
store::Record EncodeEdit(const Link& link, Content content, FieldSet also, store::Stamp stamp);

}  // namespace terse::links
