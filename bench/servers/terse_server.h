// Terse itself, run as a user would run it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "servers/server.h"
#include "servers/terse_api.h"

namespace terse::bench {

// Starts out stopped and empty.
class TerseServer : public Server {
 public:
  // `settings` are TERSE_* variables. It has one event loop unless they say otherwise.
  TerseServer(Site site, Path program, const Environment& settings);

  const TerseApi& api() const { return api_; }
  Path data() const { return folder() / "data"; }

  // These three need it stopped. Start gives the time from exec until /readyz answers 200.
  StatusOr<Nanos> Start();
  // Takes a copy of the data of `source`, which is stopped too, without its hot names.
  Status CopyFrom(const TerseServer& source);
  // Its data after a full compaction, without the change log and the hot names.
  StatusOr<uint64_t> CompactedBytes();

  // For a region, whose readiness depends on the others. Returns once /healthz answers.
  Status StartUnready();
  Status AwaitReady();
  // Returns once it has `count` links, and fails if it has more.
  Status AwaitLinks(uint64_t count);
  // Makes api() use the admin.key of `founder`.
  Status UseKeyOf(const TerseServer& founder);

  // Creates `count` links, and gives every `keep_every`th of them.
  StatusOr<std::vector<Link>> Fill(uint64_t count, uint64_t keep_every);
  // Follows each of `links` once.
  Status VisitEach(std::span<const Link> links);
  // Folds its clicks and rewrites its store.
  Status Compact() const;
  Status CheckNoClickDropped() const;
  // Fails unless its statistics have exactly this many clicks, bots included.
  Status CheckClicks(uint64_t expected) const;

  Status FinishTurn() override;
  // Restarts it, without its hot names: by the time it is quiet again, its clicks have been folded
  // and its write buffers flushed.
  Status Settle() override;

 private:
  StatusOr<Nanos> LaunchUntil(std::string_view path);
  StatusOr<bool> ReportsWork() override;
  void ForgetHotNames() const;

  Path program_;
  Environment settings_ = {"TERSE_HTTP_THREADS=1", "TERSE_HTTP_TRUSTED_PROXIES=127.0.0.0/8"};
  TerseApi api_;
};

}  // namespace terse::bench
