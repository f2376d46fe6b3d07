// `terse serve` as a process: starting, refusing to start, stopping, crashing and a full disk.
#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include <catch2/catch.hpp>

#include "support/eventually.h"
#include "support/in_parallel.h"
#include "support/process.h"
#include "terse/base/text.h"
#include "terse/base/units.h"

namespace terse::cli {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;
using testing::Eventually;
using testing::Finished;
using testing::HttpClient;
using testing::Reply;
using testing::ServerProcess;
using testing::TempDir;
using testing::Words;
// By path: where a visit must lead, or nothing for a 404.
using Promises = std::map<std::string, std::string>;

void CheckRefusesToStart(const std::string& data_dir, const std::string& cause,
                         const std::string& listen = "127.0.0.1:0", const Words& variables = {}) {
  const Finished run =
      testing::RunTerse({"serve", "--data-dir", data_dir, "--listen", listen}, variables);
  CHECK(run.exit_code == 1);
  CHECK_THAT(run.err, Contains(cause));
  CHECK(std::ranges::count(run.err, '\n') == 1);
}

std::map<std::string, std::string> Contents(const std::string& directory) {
  std::map<std::string, std::string> contents;
  for (const auto& entry : fs::recursive_directory_iterator(directory)) {
    contents[entry.path()] = std::to_string(entry.last_write_time().time_since_epoch().count()) +
                             (entry.is_regular_file() ? ReadFile(entry.path(), kGiB).value() : "");
  }
  return contents;
}

// Creates, edits and deletes links until the server is gone, and returns what it acknowledged.
Promises WriteUntilStopped(const ServerProcess& server, const std::string& query, int writer,
                           std::atomic<int>& acknowledged) {
  Promises promises;
  for (int i = 0;; ++i, ++acknowledged) {
    const std::string url = StrFormat("https://example.com/%d/%d", writer, i);
    const Reply created = server.Create({{"url", url}}, query);
    if (created.status / 100 != 2) return promises;
    const std::string code = created.at("/code");
    if (i % 8 == 1) {
      if (server.Edit(code, {{"url", url + "/edited"}}).status != 200) return promises;
      promises["/" + code] = url + "/edited";
    } else if (i % 8 == 2) {
      if (server.Delete(code).status != 204) return promises;
      promises["/" + code] = "";
    } else {
      promises["/" + code] = url;
    }
  }
}

Promises SignalUnderLoad(ServerProcess& server, int signal, const std::string& query) {
  constexpr int kWriters = 8;
  std::atomic<int> acknowledged = 0;
  Promises all;
  for (Promises& some : testing::InParallel(kWriters + 1, [&](int i) {
         if (i < kWriters) return WriteUntilStopped(server, query, i, acknowledged);
         Eventually([&] { return acknowledged >= 300; });
         server.Signal(signal);
         return Promises();
       })) {
    all.merge(some);
  }
  REQUIRE(all.size() >= 300);
  return all;
}

void CheckKept(const ServerProcess& server, const Promises& promises) {
  HttpClient client(server.address());
  for (const auto& [path, url] : promises) {
    const Reply reply = client.Fetch({"GET", path});
    REQUIRE(reply.status == (url.empty() ? 404 : 302));
    REQUIRE(reply.header("Location") == url);
  }
}

bool MayIsolate() {
#ifdef NDEBUG
  const TempDir directory;
  const Words mount = {"unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", directory.path()};
  if (testing::Process(mount).Wait().exit_code == 0) return true;
  WARN("skipped: this system does not permit `unshare -rm`");
#else
  WARN("skipped: this needs the release build");
#endif
  return false;
}

TEST_CASE("The first start writes a private admin key, and logs only its path", "[serve]") {
  const TempDir directory;
  const std::string data = directory / "new/data";
  ServerProcess first(data);
  CHECK(first.Create({{"alias", "a"}}).at("/short_url") ==
        "http://" + first.address().ToString() + "/a");
  for (const char* name : {"/admin.key", "/terse.sock"}) {
    CHECK(fs::status(data + name).permissions() ==
          (fs::perms::owner_read | fs::perms::owner_write));
  }
  first.Signal(GENERATE(SIGINT, SIGTERM));
  const Finished run = first.Wait();
  CHECK(run.exit_code == 0);
  CHECK_THAT(run.out + run.err, Contains(data + "/admin.key") && !Contains(first.admin_key()));
  CHECK(!fs::exists(data + "/terse.sock"));

  const ServerProcess second(data);
  CHECK(second.admin_key() == first.admin_key());
  CHECK(second.Show("a").status == 200);
}

TEST_CASE("A second server leaves the first one's port and data alone", "[serve]") {
  const TempDir directory;
  const ServerProcess server(directory / "data");
  const std::string address = server.address().ToString();
  CheckRefusesToStart(directory / "other", "cannot listen on " + address, address);
  CHECK(!fs::exists(directory / "other"));
  CheckRefusesToStart(directory / "data", "in use by another terse process");
  CHECK(server.Run({"link", "add", "example.com"}).exit_code == 0);
}

TEST_CASE("A newer data directory is refused untouched", "[serve]") {
  const TempDir directory;
  ServerProcess(directory.path()).Shorten();
  std::ofstream(directory / "FORMAT") << "999\n";
  const auto before = Contents(directory.path());
  CheckRefusesToStart(directory.path(), "run a newer release");
  CHECK((Contents(directory.path()) == before));
}

TEST_CASE("A bad configuration stops the start, before anything is written", "[serve]") {
  const TempDir directory;
  const std::string file = directory / "terse.toml";
  std::ofstream(file) << "[http]\nthreds = 1\n";
  CheckRefusesToStart(directory / "data", file + ":2: unknown key", "127.0.0.1:0",
                      {"TERSE_CONFIG=" + file});
  CheckRefusesToStart(directory / "data", "HOST:PORT", "8080");
  CHECK(!fs::exists(directory / "data"));
  CheckRefusesToStart(file, "Not a directory");
}

TEST_CASE("SIGTERM answers the requests that have begun", "[serve]") {
  const TempDir directory;
  ServerProcess server(directory.path(), {"TERSE_HTTP_THREADS=1"});
  const std::string create =
      testing::HttpRequest{"POST",
                           "/api/v1/links",
                           R"({"url": "example.com", "alias": "last"})",
                           {{"Authorization", "Bearer " + server.admin_key()}}}
          .Bytes();
  {
    HttpClient writer(server.address());
    HttpClient probe(server.address());
    writer.Send(create.substr(0, create.size() - 1));
    probe.Send("GET /readyz HTTP/1.1\r\n");
    REQUIRE(server.Visit("/readyz").status == 200);
    server.Signal(SIGTERM);
    REQUIRE(Eventually([&] { return !HttpClient(server.address()).connected(); }));
    writer.Send("}");
    probe.Send("Host: a\r\n\r\n");
    CHECK(writer.Receive().status == 201);
    CHECK(probe.Receive().status == 503);
  }
  CHECK(server.Wait().exit_code == 0);
  CHECK(ServerProcess(directory.path()).Visit("/last").status == 302);
}

TEST_CASE("SIGTERM under load keeps the writes that were acknowledged from memory", "[serve]") {
  const TempDir directory;
  ServerProcess server(directory.path());
  const Promises promises = SignalUnderLoad(server, SIGTERM, "?ack=memory");
  CHECK(server.Wait().exit_code == 0);
  CheckKept(ServerProcess(directory.path()), promises);
}

TEST_CASE("kill -9 under load loses no acknowledged write", "[serve]") {
  const TempDir directory;
  Promises promises;
  for (int crash = 0; crash < 3; ++crash) {
    ServerProcess server(directory.path());
    promises.merge(SignalUnderLoad(server, SIGKILL, ""));
    REQUIRE(server.Wait().exit_code == 128 + SIGKILL);
  }
  const ServerProcess server(directory.path());
  CheckKept(server, promises);
  CHECK(server.Run({"status"}).exit_code == 0);
}

TEST_CASE("The binary runs alone in an empty chroot", "[serve]") {
  if (!MayIsolate()) return;
  const TempDir root;
  fs::copy_file(TERSE_BINARY, root / "terse");
  const Words jailed = {"unshare", "-r", "--root", root.path(), "/terse"};
  ServerProcess server("/data", {}, jailed);
  Words add = jailed;
  add.insert(add.end(), {"link", "add", "bücher.example", "--alias", "a", "--expires-at", "1d"});
  CHECK(testing::Process(add).Wait().exit_code == 0);
  CHECK(server.Visit("/a").header("Location") == "https://xn--bcher-kva.example");
  server.Signal(SIGTERM);
  CHECK(server.Wait().exit_code == 0);
}

TEST_CASE("On a full disk writes get 503, redirects go on, and writes resume", "[serve]") {
  if (!MayIsolate()) return;
  const TempDir disk;
  const std::string mount = R"(mount -t tmpfs -o size=16m tmpfs "$0" && exec "$@")";
  const ServerProcess server(disk.path(), {"TERSE_HOT_MAP_SIZE=0"},
                             {"unshare", "-rm", "sh", "-c", mount, disk.path(), TERSE_BINARY});
  Promises promises = {{"/" + server.Shorten(), "https://example.com/"}};
  const std::string filler = server.data_dir() + "/filler";
  std::ofstream(filler) << std::string(16 * kMiB, 'x');

  Reply reply = server.Create();
  for (; reply.status == 201 && promises.size() < 1'000; reply = server.Create()) {
    promises["/" + reply.at("/code")] = "https://example.com/";  // The log's last page had room.
  }
  CHECK(reply.status == 503);
  CHECK(reply.header("Retry-After") == "1");
  CHECK_THAT(reply.at("/detail"), Contains("disk is full"));
  CHECK(server.Create({}, "?ack=memory").status == 503);
  CheckKept(server, promises);
  CHECK(server.Visit("/readyz").status == 200);
  CHECK(server.Visit("/readyz?write").status == 503);
  CHECK_THAT(server.Run({"status"}).out, Contains("paused"));

  fs::remove(filler);
  REQUIRE(Eventually([&] { return server.Visit("/readyz?write").status == 200; }));
  promises["/" + server.Shorten()] = "https://example.com/";
  CheckKept(server, promises);
}

}  // namespace
}  // namespace terse::cli
