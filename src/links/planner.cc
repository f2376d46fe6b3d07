#include "links/planner.h"

#include <algorithm>
#include <utility>

#include "links/content.h"
#include "links/name_index.h"
#include "links/scan_index.h"
#include "terse/base/text.h"

namespace terse::links {
namespace {

// The generation under which `alias` is free.
StatusOr<uint32_t> FreeGeneration(store::Reader& reader, std::string_view alias) {
  uint32_t generation = 0;
  for (const StoredLink& other : FindClaimants(reader, alias)) {
    if (!other.deleted()) {
      const std::string by = other.name() == alias ? "" : " by " + Quote(other.name());
      return Taken(StrFormat("alias: %s is taken%s", Quote(alias), by));
    }
    generation = std::max(generation, other.generation() + 1);
  }
  return generation;
}

}  // namespace

StatusOr<Link> Select(store::Reader& reader, const LinkSelector& selector) {
  const std::optional<StoredLink> stored = FindByName(reader, selector.name);
  if (!stored || stored->deleted()) return NotFound("there is no link " + Quote(selector.name));
  Link link = stored->Decode();
  if (selector.versions && std::ranges::count(*selector.versions, link.version) == 0) {
    return Stale("If-Match: the link has changed since that version; read it again");
  }
  return link;
}

std::optional<cluster::Name> Planner::NameToClaim(store::Reader& reader,
                                                  std::string_view alias) const {
  if (!FreeGeneration(reader, alias).ok()) return std::nullopt;
  return cluster::Name{NameKey(alias), codes_.GeneratorOf(alias)};
}

StatusOr<Created> Planner::Create(store::Transaction& transaction, Draft draft) {
  if (draft.reuse) {
    if (std::optional<Link> twin = FindTwin(transaction, draft)) {
      return Created{*std::move(twin), /*reused=*/true};
    }
  }
  Link& link = draft.link;
  if (link.chosen) {
    TERSE_ASSIGN(link.generation, FreeGeneration(transaction, link.name));
  } else {
    link.name = codes_.Generate(transaction, draft.length.value_or(options_.code_length));
  }
  TERSE_TRY(loops_.Check(transaction, link.name, link.chosen, link.content.destination.location()));
  link.id = link.version = transaction.NextStamp();
  transaction.ApplyNew(store::Kind::kLink, KeyOf(link.id), EncodeLink(link));
  return Created{std::move(link), /*reused=*/false};
}

std::optional<Link> Planner::FindTwin(store::Transaction& transaction, const Draft& draft) const {
  const Link& wanted = draft.link;
  if (wanted.content.window.StateAt(transaction.now()) == State::kExpired) return std::nullopt;
  if (!wanted.chosen) {
    return FindReusable(transaction, wanted, draft.length.value_or(options_.code_length));
  }
  StatusOr<Link> holder = Select(transaction, {.name = wanted.name, .versions = {}});
  if (!holder.ok() || !Interchangeable(*holder, wanted)) return std::nullopt;
  return *std::move(holder);
}

StatusOr<Link> Planner::Edit(store::Transaction& transaction, const LinkSelector& selector,
                             ContentPatch patch) {
  TERSE_ASSIGN(Link link, Select(transaction, selector));
  // Its entry could reach a region before the delete that freed the name, and displace that link.
  if (link.generation > 0 && cluster::HasPartOfSnapshot(transaction)) {
    return Unavailable("this region is still taking a snapshot, and cannot edit this link yet");
  }
  // A value that changes nothing here must still beat an earlier edit that has not arrived.
  const FieldSet named = in_cluster_ ? FieldsNamedBy(patch) : FieldSet();
  TERSE_ASSIGN(Content content, Patched(link.content, std::move(patch), options_.app_schemes));
  if (content.destination != link.content.destination) {
    TERSE_TRY(loops_.Check(transaction, link.name, link.chosen, content.destination.location()));
  }
  const store::Stamp stamp = transaction.StampAfter(link.version);
  store::Record edit = EncodeEdit(link, content, named, stamp);
  if (edit.bytes().empty()) return link;
  transaction.Apply(store::Kind::kLink, KeyOf(link.id), std::move(edit));
  link.content = std::move(content);
  link.version = stamp;
  return link;
}

Status Planner::Delete(store::Transaction& transaction, const LinkSelector& selector) {
  TERSE_ASSIGN(const Link link, Select(transaction, selector));
  transaction.Apply(store::Kind::kLink, KeyOf(link.id),
                    store::Record::Deletion(transaction.NextStamp()));
  return OkStatus();
}

}  // namespace terse::links
