// The links and servers that rows measure. Each is made when a row first asks for it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "options.h"
#include "servers/postgres.h"
#include "servers/postgres_replication.h"
#include "servers/regions.h"
#include "servers/terse_server.h"

namespace terse::bench {

inline constexpr const char* kHotMapOff = "TERSE_HOT_MAP_SIZE=0";

// A stopped Terse, and links that it holds.
struct FilledTerse {
  std::unique_ptr<TerseServer> server;
  std::vector<Link> links;
};

// Where the regions that are not under measure may run.
enum class Others : uint8_t { kOnAnyCore, kOffServerCore };

class Lab {
 public:
  Lab(Options options, Cores cores) : options_(std::move(options)), cores_(std::move(cores)) {}

  const Options& options() const { return options_; }
  Nanos turn() const { return FromSeconds(options_.seconds); }
  // Longer, so that the last few commits of a turn, in small groups, weigh little.
  Nanos write_turn() const { return 2 * turn(); }

  // What every server below holds. Valid as long as the lab.
  StatusOr<std::span<const Link>> Links();

  // Running, owned by the lab, and shared by the rows that only read.
  StatusOr<TerseServer*> HotTerse();  // Has had a visit to every link.
  StatusOr<Server*> NginxMap();
  StatusOr<Server*> NginxRedis();

  // Running, and the caller's own.
  StatusOr<std::unique_ptr<TerseServer>> NewTerse(std::string name,
                                                  const Environment& settings = {});
  StatusOr<std::unique_ptr<Postgres>> NewPostgres(std::string name);
  StatusOr<std::unique_ptr<Postgres>> NewPostgres(std::string name, std::span<const Link> links);
  StatusOr<std::unique_ptr<Server>> NewFloor(std::string_view loop);

  // Running and settled. The region with the slot `measured` is on the server core.
  StatusOr<Regions> NewRegions(size_t measured, Others others = Others::kOnAnyCore);
  StatusOr<Regions> NewEmptyRegions(size_t measured);
  // Likewise, the publisher may use any core, and the empty subscriber is on the server core.
  StatusOr<Publisher> NewPublisher(std::span<const Link> links);
  StatusOr<std::unique_ptr<Postgres>> NewSubscriber();

  // A Terse with `count` links of its own, filled on all cores.
  StatusOr<FilledTerse> Fill(uint64_t count, uint64_t keep_every = 1);
  // A stopped copy of `source`, on the server core.
  StatusOr<std::unique_ptr<TerseServer>> Copy(const TerseServer& source, std::string name,
                                              const Environment& settings = {});

 private:
  using PeerStarter = StatusOr<std::unique_ptr<Server>> (*)(Site, std::span<const Link>);

  StatusOr<Server*> SharedPeer(std::unique_ptr<Server>& slot, std::string name, PeerStarter start);
  StatusOr<Regions> StoppedRegions(size_t measured, Others others) const;
  StatusOr<Site> NewSite(std::string name, const CoreList& cores) const;

  Options options_;
  Cores cores_;
  FilledTerse original_;  // Copied for each Terse, so that rows cannot affect each other.
  std::unique_ptr<TerseServer> hot_terse_;
  std::unique_ptr<Server> nginx_map_;
  std::unique_ptr<Server> nginx_redis_;
};

}  // namespace terse::bench
