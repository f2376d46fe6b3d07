#include "rows/lab.h"

#include "servers/floor.h"
#include "servers/nginx.h"

namespace terse::bench {

StatusOr<std::span<const Link>> Lab::Links() {
  if (!original_.server) {
    TERSE_ASSIGN(original_, Fill(options_.links));
    DropCaseTwins(original_.links);
    Progress(StrFormat("the URLs average %.1f bytes", MeanUrlBytes(original_.links)));
  }
  return original_.links;
}

StatusOr<TerseServer*> Lab::HotTerse() {
  if (!hot_terse_) {
    TERSE_ASSIGN(auto server, NewTerse("Terse"));
    TERSE_TRY(server->VisitEach(original_.links));
    TERSE_ASSIGN(const TerseStatus status, FetchStatus(server->api()));
    Progress(StrFormat("Terse has %d hot links", status.hot_links));
    hot_terse_ = std::move(server);
  }
  return hot_terse_.get();
}

StatusOr<Server*> Lab::NginxMap() { return SharedPeer(nginx_map_, "nginx map", StartNginxMap); }

StatusOr<Server*> Lab::NginxRedis() {
  return SharedPeer(nginx_redis_, "nginx + Redis", StartNginxRedis);
}

StatusOr<std::unique_ptr<TerseServer>> Lab::NewTerse(std::string name,
                                                     const Environment& settings) {
  TERSE_TRY(Links().status());
  TERSE_ASSIGN(auto server, Copy(*original_.server, std::move(name), settings));
  TERSE_TRY(server->Start().status());
  TERSE_TRY(server->AwaitQuiet());
  Progress(StrFormat("%s has pid %d", server->name(), server->pid()));
  return server;
}

StatusOr<std::unique_ptr<Postgres>> Lab::NewPostgres(std::string name) {
  TERSE_ASSIGN(const auto links, Links());
  return NewPostgres(std::move(name), links);
}

StatusOr<std::unique_ptr<Postgres>> Lab::NewPostgres(std::string name,
                                                     std::span<const Link> links) {
  TERSE_ASSIGN(Site site, NewSite(std::move(name), cores_.server));
  return Postgres::Start(std::move(site), links);
}

StatusOr<std::unique_ptr<Server>> Lab::NewFloor(std::string_view loop) {
  TERSE_ASSIGN(Site site, NewSite(StrFormat("floor (%s)", loop), cores_.server));
  return StartFloor(std::move(site), loop);
}

StatusOr<Regions> Lab::NewRegions(size_t measured, Others others) {
  TERSE_TRY(Links().status());
  TERSE_ASSIGN(Regions regions, StoppedRegions(measured, others));
  TERSE_TRY(regions[0].CopyFrom(*original_.server));
  TERSE_TRY(regions.Start());
  return regions;
}

StatusOr<Regions> Lab::NewEmptyRegions(size_t measured) {
  TERSE_ASSIGN(Regions regions, StoppedRegions(measured, Others::kOnAnyCore));
  TERSE_TRY(regions.Start());
  return regions;
}

StatusOr<Publisher> Lab::NewPublisher(std::span<const Link> links) {
  TERSE_ASSIGN(Site site, NewSite("PostgreSQL's publisher", cores_.all));
  TERSE_ASSIGN(auto server, Postgres::Start(std::move(site), links, kPublisherSettings));
  return Publisher::Create(std::move(server));
}

StatusOr<std::unique_ptr<Postgres>> Lab::NewSubscriber() {
  TERSE_ASSIGN(Site site, NewSite("PostgreSQL's subscriber", cores_.server));
  return Postgres::Start(std::move(site), {}, kSubscriberSettings);
}

StatusOr<FilledTerse> Lab::Fill(uint64_t count, uint64_t keep_every) {
  TERSE_ASSIGN(Site site, NewSite(StrFormat("Terse to hold %d links", count), cores_.all));
  auto server = std::make_unique<TerseServer>(std::move(site), options_.terse, Environment());
  TERSE_TRY(server->Start().status());
  Progress(StrFormat("%s has pid %d", server->name(), server->pid()));
  TERSE_ASSIGN(auto links, server->Fill(count, keep_every));
  TERSE_TRY(server->Settle());
  TERSE_TRY(server->Stop());
  return FilledTerse{std::move(server), std::move(links)};
}

StatusOr<std::unique_ptr<TerseServer>> Lab::Copy(const TerseServer& source, std::string name,
                                                 const Environment& settings) {
  TERSE_ASSIGN(Site site, NewSite(std::move(name), cores_.server));
  auto server = std::make_unique<TerseServer>(std::move(site), options_.terse, settings);
  TERSE_TRY(server->CopyFrom(source));
  return server;
}

StatusOr<Server*> Lab::SharedPeer(std::unique_ptr<Server>& slot, std::string name,
                                  PeerStarter start) {
  if (!slot) {
    TERSE_ASSIGN(const auto links, Links());
    TERSE_ASSIGN(Site site, NewSite(std::move(name), cores_.server));
    TERSE_ASSIGN(slot, start(std::move(site), links));
  }
  return slot.get();
}

StatusOr<Regions> Lab::StoppedRegions(size_t measured, Others others) const {
  CoreList other_cores = cores_.all;
  if (others == Others::kOffServerCore) std::erase(other_cores, cores_.server.front());
  std::vector<Site> sites;
  for (size_t slot = 0; slot < kRegions; ++slot) {
    const CoreList& cores = slot == measured ? cores_.server : other_cores;
    TERSE_ASSIGN(sites.emplace_back(), NewSite(StrFormat("region-%d", slot), cores));
  }
  return Regions::Create(std::move(sites), options_.terse);
}

StatusOr<Site> Lab::NewSite(std::string name, const CoreList& cores) const {
  Progress("preparing " + name);
  return Site::Create(std::move(name), options_.temp_dir, cores);
}

}  // namespace terse::bench
