#include "servers/terse_server.h"

#include <thread>

#include "load/visits.h"
#include "terse/base/text.h"

namespace terse::bench {

TerseServer::TerseServer(Site site, Path program, const Environment& settings)
    : Server(std::move(site)), program_(std::move(program)) {
  settings_.insert(settings_.end(), settings.begin(), settings.end());
  api_.port = port();
}

StatusOr<Nanos> TerseServer::Start() {
  TERSE_ASSIGN(const Nanos time, LaunchUntil("/readyz"));
  TERSE_TRY(UseKeyOf(*this));
  return time;
}

Status TerseServer::StartUnready() { return LaunchUntil("/healthz").status(); }

Status TerseServer::AwaitReady() {
  return WaitFor(name() + " to be ready", 10min, kCatchUpPoll, [&]() -> StatusOr<bool> {
    TERSE_TRY(CheckRunning());
    return Fetch(port(), "/readyz").ok();
  });
}

Status TerseServer::AwaitLinks(uint64_t count) {
  return WaitFor(name() + " to catch up", 10min, kCatchUpPoll, [&]() -> StatusOr<bool> {
    TERSE_ASSIGN(const TerseStatus status, FetchStatus(api_));
    if (status.links < count) return false;
    TERSE_TRY(CheckCount("links", status.links, count));
    return true;
  });
}

Status TerseServer::UseKeyOf(const TerseServer& founder) {
  TERSE_ASSIGN(const std::string key, ReadText(founder.data() / "admin.key"));
  api_.key = Trim(key.substr(0, key.find('\n')));
  return OkStatus();
}

Status TerseServer::CopyFrom(const TerseServer& source) {
  TERSE_TRY(RunTool({.arguments = {"cp", "--archive", source.data(), data()}}));
  ForgetHotNames();
  // Or else the kernel would write the copy out in the middle of a measurement.
  return RunTool({.arguments = {"sync", "--file-system", data()}});
}

StatusOr<uint64_t> TerseServer::CompactedBytes() {
  settings_.emplace_back("TERSE_STORE_LOG_RETENTION=0s");
  TERSE_TRY(Start().status());
  TERSE_TRY(Compact());
  TERSE_TRY(Stop());
  ForgetHotNames();
  return BytesUnder(data());
}

StatusOr<std::vector<Link>> TerseServer::Fill(uint64_t count, uint64_t keep_every) {
  std::vector<Link> kept;
  uint64_t created = 0;
  const auto keep = [&](Link link) {
    if (created++ % keep_every == 0) kept.push_back(std::move(link));
    if (created % 1'000'000 == 0) Progress(StrFormat("%s: %d links", name(), created));
  };
  const CreatePlan plan{.urls_seed = kLoadedUrlsSeed,
                        .links_per_request = kBatchLinks,
                        .links = count,
                        .on_created = keep};
  HttpLoad load(port(), Creates(api_, plan), kBatchShape);
  TERSE_TRY(Explain(load.Run({.requests = (count + kBatchLinks - 1) / kBatchLinks}).status()));
  return kept;
}

Status TerseServer::VisitEach(std::span<const Link> links) {
  HttpLoad load(port(), Visits(links, {.in_turn = true}));
  return Explain(load.Run({.requests = links.size()}).status());
}

Status TerseServer::Compact() const {
  return RunTool({.arguments = {program_, "compact", "--data-dir", data()}});
}

Status TerseServer::CheckNoClickDropped() const {
  TERSE_ASSIGN(const TerseStatus status, FetchStatus(api_));
  return CheckCount("dropped clicks", status.dropped_clicks, 0);
}

Status TerseServer::CheckClicks(uint64_t expected) const {
  TERSE_ASSIGN(const ClickReport report, FetchReport(api_, "/api/v1/stats"));
  Progress(
      StrFormat("  %d clicks, %d bots, %d visitors", report.clicks, report.bots, report.visitors));
  return CheckCount("counted clicks", report.clicks + report.bots, expected);
}

// It looks idle until it writes its last clicks, which it does twice a second.
Status TerseServer::FinishTurn() {
  std::this_thread::sleep_for(550ms);
  return AwaitQuiet();
}

Status TerseServer::Settle() {
  TERSE_TRY(AwaitQuiet());
  TERSE_TRY(Stop());
  ForgetHotNames();
  TERSE_TRY(Start().status());
  return AwaitQuiet();
}

// Starts it, and gives the time until `path` answers 200.
StatusOr<Nanos> TerseServer::LaunchUntil(std::string_view path) {
  const Command command{.arguments = {program_, "serve", "--data-dir", data(), "--listen",
                                      StrFormat("127.0.0.1:%d", port())},
                        .environment = settings_};
  return Launch(command, [&] { return Fetch(port(), path).ok(); });
}

StatusOr<bool> TerseServer::ReportsWork() {
  TERSE_ASSIGN(const TerseStatus status, FetchStatus(api_));
  return status.working;
}

void TerseServer::ForgetHotNames() const { std::filesystem::remove(data() / "hot.names"); }

}  // namespace terse::bench
