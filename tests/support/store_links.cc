#include "support/store_links.h"

#include <utility>

namespace terse::testing {

using links::Link;

LinkRig::Parts::Parts(LinkRig& rig)
    : hot_map(rig.hot_map_bytes),
      service(rig.storage.store(), hot_map, rig.options, kSlotKey, rig.storage.entropy),
      readers("read", /*threads=*/2, /*max_queued=*/1024),
      resolver(rig.storage.store(), hot_map, readers) {}

LinkRig::LinkRig() {
  options.public_url = "https://s.example";
  parts_ = std::make_unique<Parts>(*this);
}

Status LinkRig::Open() {
  TERSE_TRY(storage.Open());
  parts_ = std::make_unique<Parts>(*this);
  return OkStatus();
}

void LinkRig::Close() {
  if (parts_) parts_->readers.Stop();
  storage.Close();
  parts_.reset();
}

void LinkRig::Restart() {
  Close();
  Must(Open());
}

links::NewLink LinkRig::To(std::string url, std::optional<std::string> alias) {
  links::NewLink link;
  link.content.url = std::move(url);
  link.alias = std::move(alias);
  return link;
}

Pending<StatusOr<links::Outcomes>> LinkRig::StartCreate(links::CreateRequest request) {
  Pending<StatusOr<links::Outcomes>> outcomes;
  service().Create(std::move(request), outcomes.Callback());
  return outcomes;
}

std::vector<Link> LinkRig::CreateAll(const std::vector<links::NewLink>& links) {
  links::CreateRequest request;
  request.links.assign(links.begin(), links.end());
  std::vector<Link> created;
  created.reserve(links.size());
  for (auto& outcome : Must(StartCreate(std::move(request)).Await())) {
    created.push_back(Must(std::move(outcome)).link);
  }
  return created;
}

StatusOr<Link> LinkRig::Create(links::NewLink link, store::Ack ack) {
  links::CreateRequest request;
  request.links.emplace_back(std::move(link));
  request.ack = ack;
  TERSE_ASSIGN(const links::Outcomes outcomes, StartCreate(std::move(request)).Await());
  TERSE_TRY(outcomes.at(0).status());
  return outcomes.at(0)->link;
}

StatusOr<Link> LinkRig::Edit(std::string name, links::ContentPatch patch) {
  Pending<StatusOr<Link>> edited;
  service().Edit({std::move(name), {}}, std::move(patch), edited.Callback());
  return edited.Await();
}

StatusOr<Link> LinkRig::Repoint(std::string name, std::string url) {
  return Edit(std::move(name), To(std::move(url)).content);
}

Status LinkRig::Delete(std::string name) {
  Pending<Status> deleted;
  service().Delete({std::move(name), {}}, deleted.Callback());
  return deleted.Await();
}

std::string LinkRig::Visit(std::string_view name) {
  std::string location;
  links::Resolver::Lookup lookup(resolver());
  if (lookup.Find(name, [&](const links::Route& route) { location = route.location; })) {
    return location;
  }
  return Must(StartLoad(name).Await());
}

Pending<StatusOr<std::string>> LinkRig::StartLoad(std::string_view name) {
  Pending<StatusOr<std::string>> location;
  resolver().Load(name, [done = location.Callback()](const StatusOr<links::Route>& route) mutable {
    done(route.ok() ? StatusOr<std::string>(std::string(route->location)) : route.status());
  });
  return location;
}

std::vector<Link> LinkRig::List(const std::optional<std::string>& tag, size_t page_size) {
  std::vector<Link> links;
  PageRequest request{.limit = page_size, .first = {}};
  do {
    const Page<Link> page = Must(service().List(tag, request));
    links.insert(links.end(), page.items.begin(), page.items.end());
    request.first = page.next;
  } while (request.first);
  return links;
}

}  // namespace terse::testing
