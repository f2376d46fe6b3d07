#include "clicks/view.h"

#include <algorithm>
#include <utility>

#include "clicks/fold.h"
#include "clicks/totals.h"
#include "terse/links/catalog.h"
#include "terse/store/follower.h"

namespace terse::clicks {

View::View(store::Reader& snapshot, Unfolded held) : reader(snapshot), unfolded(std::move(held)) {
  if (store::ReadCursor(reader, kFollowerName) > unfolded.folded) unfolded = {};
}

std::vector<LinkId> View::LinksOf(const Subject& subject) const {
  if (subject.tag) return links::IdsWithTag(reader, *subject.tag);
  return {subject.link.value_or(kAllLinks)};
}

std::vector<LinkId> View::Unpurged() const {
  std::vector<LinkId> links = ReadPurgeQueue(reader);
  links.insert(links.end(), unfolded.deleted.begin(), unfolded.deleted.end());
  std::ranges::sort(links);
  links.erase(std::ranges::unique(links).begin(), links.end());
  return links;
}

std::string View::NameOf(NameList list, NameId id) const {
  if (std::optional<std::string> name = Dictionary::NameOf(reader, list, id)) return *name;
  for (const auto& names : unfolded.names) {
    for (const NewName& name : *names) {
      if (name.id == id && name.list == list) return name.name;
    }
  }
  return *Dictionary::NameOf(reader, list, kUnknownName);
}

}  // namespace terse::clicks
