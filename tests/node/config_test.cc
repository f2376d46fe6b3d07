#include "terse/node/config.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "node/settings.h"
#include "support/temp_dir.h"
#include "terse/base/text.h"

namespace terse::node {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;

class ConfigFile {
 public:
  StatusOr<Config> Load(const std::string& text, ConfigSources sources = {}) const {
    sources.file = directory_ / "terse.toml";
    std::ofstream(*sources.file) << text;
    return LoadConfig(sources);
  }
  std::string Beside(std::string_view name) const { return directory_ / name; }

 private:
  testing::TempDir directory_;
};

std::string ErrorOf(const StatusOr<Config>& loaded) {
  return std::string(MessageOf(loaded.status()));
}

TEST_CASE("The sample file explains every setting, at its default", "[config]") {
  const std::string sample = ReadFile(TERSE_SOURCE_DIR "/config/terse.toml", kMiB).value();
  const ConfigFile file;
  CHECK(PrintConfig(file.Load(sample).value()) == PrintConfig({}));

  std::string uncommented;
  std::string section;
  std::string_view previous;
  std::vector<std::string> shown;
  for (std::string_view line : Split(sample, '\n')) {
    if (line.starts_with('[')) section = std::string(line.substr(1, line.size() - 2)) + '.';
    if (line.size() > 1 && line[0] == '#' && line[1] != ' ') {
      line.remove_prefix(1);
      shown.push_back(section + std::string(line.substr(0, line.find(' '))));
      CHECK(previous.starts_with("# "));
    }
    uncommented.append(line) += '\n';
    previous = line;
  }
  std::vector<std::string> declared;
  for (const Setting& setting : Settings()) declared.emplace_back(setting.key);
  CHECK(shown == declared);

  Config defaults;
  defaults.data_dir = file.Beside(defaults.data_dir);
  CHECK(PrintConfig(file.Load(uncommented).value()) == PrintConfig(defaults));
}

TEST_CASE("The configuration page lists every setting, with its default", "[config]") {
  const std::string page = ReadFile(TERSE_SOURCE_DIR "/docs/configuration.md", kMiB).value();
  for (const Setting& setting : Settings()) {
    const std::string value =
        setting.key == "data_dir" ? '"' + Config().data_dir + '"' : setting.print({});
    const std::string row = StrFormat("| `%s` | `%s` |", setting.key, value);
    INFO(row);
    CHECK(page.find(row) != std::string::npos);
  }
}

TEST_CASE("Each setting reaches its field, and prints as it loads", "[config]") {
  const ConfigFile file;
  const Config config = file.Load(R"(
    data_dir = '/srv/a "b"\größe'
    [http]
    listen = "[0::1]:81"
    public_url = "HTTPS://S.example/"
    threads = 3
    trusted_proxies = ["10.0.0.0/8", "::1"]
    idle_timeout = "2m"
    request_timeout = "1.5s"
    drain_timeout = 0
    [links]
    code_length = "8"
    guess_odds = 1_000_000
    app_schemes = ["SMS", "zoommtg"]
    redirect_status = 308
    cache_seconds = 60
    stale_if_error = "7d"
    [hot_map]
    size = 0
    [analytics]
    geoip = "/srv/country.mmdb"
    click_retention = "3d"
    click_retention_size = "2MiB"
    detail_retention = "5d"
    archive_dir = "/srv/archive"
    buffer_size = "1MiB"
    fold_clicks = 500
    [store]
    ack = "Memory"
    cache_size = "1 GB"
    write_buffer_size = "8mib"
    queue_size = 2097152
    log_retention = "36h"
    [log]
    level = "warning")")
                            .value();
  CHECK(config.data_dir == R"(/srv/a "b"\größe)");
  CHECK(config.listen.ToString() == "[::1]:81");
  CHECK(config.links.public_url == "https://s.example");
  CHECK(config.threads == 3);
  CHECK(config.limits.idle_timeout == 120s);
  CHECK(config.limits.request_timeout == 1500ms);
  CHECK(config.drain_timeout == 0s);
  CHECK(config.links.code_length == 8);
  CHECK(config.links.guess_odds == 1'000'000);
  CHECK(config.links.app_schemes == std::vector<std::string>{"sms", "zoommtg"});
  CHECK(config.redirect.status == 308);
  CHECK(config.redirect.cache_seconds == 60);
  CHECK(config.redirect.stale_if_error == 168h);
  CHECK(config.hot_map_bytes == 0);
  CHECK(config.redirect.trusted_proxies.size() == 2);
  CHECK(config.clicks.geoip == "/srv/country.mmdb");
  CHECK(config.clicks.retention == 72h);
  CHECK(config.clicks.retention_bytes == 2 * kMiB);
  CHECK(config.clicks.detail_retention == 120h);
  CHECK(config.clicks.archive_dir == "/srv/archive");
  CHECK(config.clicks.buffer_bytes == kMiB);
  CHECK(config.clicks.fold_clicks == 500);
  CHECK(config.ack == store::Ack::kMemory);
  CHECK(config.store.cache_bytes == 1'000'000'000);
  CHECK(config.store.write_buffer_bytes == 8 * kMiB);
  CHECK(config.store.queue_bytes == 2 * kMiB);
  CHECK(config.store.log_retention == 36h);
  CHECK(config.log_level == LogLevel::kWarning);
  CHECK(PrintConfig(file.Load(PrintConfig(config)).value()) == PrintConfig(config));
}

TEST_CASE("A relative data_dir starts at its file, and printing does not move it", "[config]") {
  const ConfigFile file;
  CHECK(file.Load("data_dir = 'here'")->data_dir == file.Beside("here"));
  CHECK(file.Load("")->data_dir == "data");
  CHECK(file.Load(PrintConfig({}))->data_dir == std::filesystem::absolute("data"));
}

TEST_CASE("A flag beats the environment, which beats the file", "[config]") {
  ConfigSources sources;
  sources.environment = {{"TERSE_HTTP_LISTEN", "127.0.0.1:2"},
                         {"TERSE_HTTP_THREADS", "2"},
                         {"TERSE_LINKS_APP_SCHEMES", "sms, geo"},
                         {"TERSE_API_KEY", "not a setting"}};
  sources.flags = {{"http.listen", "127.0.0.1:3"}};
  const Config config =
      ConfigFile()
          .Load("[http]\nlisten = '127.0.0.1:1'\nthreads = 1\nidle_timeout = '1s'", sources)
          .value();
  CHECK(config.listen.port == 3);
  CHECK(config.threads == 2);
  CHECK(config.limits.idle_timeout == 1s);
  CHECK(config.links.app_schemes == std::vector<std::string>{"sms", "geo"});
}

TEST_CASE("A file saved on Windows loads", "[config]") {
  CHECK(ConfigFile().Load("\xEF\xBB\xBF[http]\r\nthreads = 3\r\n").value().threads == 3);
}

TEST_CASE("A fault in the file is named, with its line", "[config]") {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"[http]\n\nlistn = 'x'", R"(:3: unknown key "http.listn"; the nearest is "http.listen")"},
      {"listen = 'x'", R"(:1: unknown key "listen"; the nearest is "http.listen")"},
      {"[http]\ndata_dir = 'x'", R"(:2: unknown key "http.data_dir"; the nearest is "data_dir")"},
      {"[hotmap]\nsize = 0", R"(:2: unknown key "hotmap.size"; the nearest is "hot_map.size")"},
      {"\n[nothing]", R"(:2: unknown key "nothing")"},
      {"[http]\nthreads = 1\nthreads = 2", ":3: "},
      {"[http", ":1: "},
      {"[http]\nlisten = 127.0.0.1:80", "straight quotes"},
      {"[hot_map]\nsize = 256MiB", "straight quotes"},
      {"[store]\nack = “disk”", "straight quotes"},
      {"data_dir = ''", ":1: data_dir: is empty"},
      {"data_dir = '~/terse'", "write the full path"},
      {"data_dir = true", "data_dir: must be a string"},
      {"data_dir = ['a', 'b']", "data_dir: must be a string"},
      {"http.listen = 8080", "HOST:PORT"},
      {"http.listen = '127.0.0.1:65536'", "HOST:PORT"},
      {"http.listen = 's.example:80'", "not an IP address"},
      {"http.public_url = 'https://s.example/go'", "only a scheme and a host"},
      {"http.public_url = 'mailto:a@s.example'", "only a scheme and a host"},
      {"http.threads = -1", "from 0 to 1024"},
      {"http.threads = 1025", "from 0 to 1024"},
      {"http.threads = 1.5", "whole number"},
      {"http.idle_timeout = 75", "such as \"30s\""},
      {"http.request_timeout = '999ms'", "from 1s to 1h"},
      {"links.code_length = 3", "from 4 to 64"},
      {"links.redirect_status = 65838", "301, 302"},
      {"links.app_schemes = ['javascript']", "unsafe"},
      {"links.app_schemes = ['sms', 1]", "list of strings"},
      {"hot_map.size = 256", "0 or a size from 64KiB"},
      {"store.cache_size = 0", "a size from 1MiB"},
      {"store.ack = 'quorum'", "not one of memory, disk, replica"},
      {"store.ack = 'replica'", ":1: store.ack: \"replica\" needs a second region"},
  };
  const ConfigFile file;
  for (const auto& [text, cause] : rows) {
    CAPTURE(text);
    CHECK_THAT(ErrorOf(file.Load(text)),
               Catch::StartsWith(file.Beside("terse.toml:")) && Contains(cause) && !Contains("\n"));
  }
}

// Lines 1 to 4, and then three or four for each node.
constexpr std::string_view kCluster =
    "http.public_url = 's.example'\n[cluster]\nnode = 'a'\nsecret_file = 'secret'\n";

std::string Node(std::string_view name, std::string_view address, std::string_view more = "") {
  return StrFormat("[[cluster.nodes]]\nname = '%s'\naddress = '%s'\n%s\n", name, address, more);
}

TEST_CASE("A cluster's settings reach their fields, and print as they load", "[config]") {
  const ConfigFile file;
  const std::string text = StrFormat("store.ack = 'replica'\n%slog_limit = '1GiB'\n%s%s%s",
                                     kCluster, Node("a", "10.0.0.1:7100", "slot = 15"),
                                     Node("B_2.x", "West.example.:1", "slot = '0'"),
                                     Node("edge-1", "[fd00:0::1]:65535"));
  const Config config = file.Load(text).value();
  CHECK(config.cluster.node == "a");
  CHECK(config.cluster.nodes == std::vector<cluster::Member>{{"a", "10.0.0.1", 7100, 15},
                                                             {"B_2.x", "west.example.", 1, 0},
                                                             {"edge-1", "fd00::1", 65535, {}}});
  CHECK(config.cluster_listen.value().ToString() == "10.0.0.1:7100");
  CHECK(config.cluster_secret_file == file.Beside("secret"));
  CHECK(config.store.held_log_bytes == kGiB);
  CHECK(config.ack == store::Ack::kReplica);

  const Config again = ConfigFile().Load(PrintConfig(config)).value();
  CHECK(again.cluster.nodes == config.cluster.nodes);
  CHECK(PrintConfig(again) == PrintConfig(config));

  ConfigSources sources;
  sources.environment = {{"TERSE_CLUSTER_NODE", "B_2.x"}};
  CHECK_THAT(ErrorOf(file.Load(text, sources)),
             Catch::StartsWith("TERSE_CLUSTER_NODE: cluster.listen is required"));
  sources.environment["TERSE_CLUSTER_LISTEN"] = "[::]:7100";
  CHECK(file.Load(text, sources).value().cluster_listen.value().ToString() == "[::]:7100");
}

TEST_CASE("A fault in a cluster's settings is named, with its line", "[config]") {
  const std::string head(kCluster);
  const std::string self = Node("a", "10.0.0.1:7100", "slot = 0");
  const std::string one = head + self;
  std::vector<std::pair<std::string, std::string>> rows = {
      {one + Node("A", "b:1"), R"(:10: cluster.nodes.name: "A" is repeated; the node "a" has)"},
      {one + Node("b", "10.0.0.1:7100"), R"(:11: cluster.nodes.address: "10.0.0.1:7100" is rep)"},
      {one + Node("b", "b:1", "slot = 0"), R"(:12: cluster.nodes.slot: "0" is repeated)"},
      {one + Node("b", "b:1", "slot = 16"), R"(:12: cluster.nodes.slot: "16" is not a whole)"},
      {one + Node("b", "b:1", "slot = -1"), "from 0 to 15"},
      {one + Node("b", "b:1", "slot = true"), ":12: cluster.nodes.slot: must be"},
      {one + Node("b", "b:1", "slots = 1"), R"(the nearest is "cluster.nodes.slot")"},
      {one + Node("b", "b:1", "listen = ''"), R"(the nearest is "cluster.listen")"},
      {one + Node("b", "0.0.0.0:1"), ":11: cluster.nodes.address: \"0.0.0.0:1\" cannot be dialled"},
      {one + Node("Other", "b:1"), R"(:10: cluster.nodes.name: "Other" is reserved)"},
      {one + Node("..", "b:1"), "needs a letter or a digit"},
      {one + "[[cluster.nodes]]\nname = 'b'", ":9: this [[cluster.nodes]] entry has no address"},
      {one + "[[cluster.nodes]]\naddress = 'b:1'", ":9: this [[cluster.nodes]] entry has no name"},
      {one + "[store]\nack = 'replica'\n" + Node("edge", "b:1"), ":10: store.ack"},
      {head, R"(:3: cluster.node: "a" is not in [[cluster.nodes]], which lists no node)"},
      {head + Node("b", "b:1", "slot = 0"), "which lists b"},
      {head + Node("a", "10.0.0.1:1"), ":5: no node has a slot"},
      {head + "[cluster.nodes]\nname = 'a'", ":5: each node needs its own [[cluster.nodes]]"},
      {head + "[cluster.nodes]\n[cluster.nodes]\n", "double brackets"},
      {head + "nodes = ['a']", "double brackets"},
      {StrFormat("cluster.node = 'a'\n%s", self), ":1: a cluster needs cluster.secret_file"},
      {head.substr(head.find('[')) + self, ":2: a cluster needs http.public_url"},
      {self, ":1: cluster.nodes needs cluster.node"},
      {"[cluster]\nlisten = '10.0.0.1:1'", ":2: cluster.listen needs cluster.node"},
      {"[cluster]\nsecret_file = 'x'", ":2: cluster.secret_file needs cluster.node"},
      {"[cluster]\nlog_limit = '1GiB'", ":2: cluster.log_limit needs cluster.node"},
      {"[[nodes]]", R"(:1: unknown key "nodes"; the nearest is "cluster.nodes")"},
  };
  for (const std::string& name :
       std::vector<std::string>{"", "a b", "zürich", std::string(64, 'x')}) {
    rows.emplace_back(one + Node(name, "b:1"), "is not 1 to 63 ASCII letters");
  }
  for (const char* address : {"b", "7100", "b:", ":1", "b:0", "b:65536", "http://b:1", "fd00::1:1",
                              "[b]:1", "10.0.0.256:1", "10.1:1", "a..b:1", "a b:1"}) {
    rows.emplace_back(one + Node("b", address), "is not HOST:PORT");
  }
  const ConfigFile file;
  for (const auto& [text, cause] : rows) {
    CAPTURE(text);
    CHECK_THAT(ErrorOf(file.Load(text)),
               Catch::StartsWith(file.Beside("terse.toml:")) && Contains(cause) && !Contains("\n"));
  }
}

TEST_CASE("A fault in the environment is named", "[config]") {
  const auto error = [](const std::string& name, const std::string& value) {
    return ErrorOf(LoadConfig({.file = {}, .environment = {{name, value}}, .flags = {}}));
  };
  CHECK_THAT(error("TERSE_HTTP_THREADS", "many"), Contains("TERSE_HTTP_THREADS: \"many\""));
  CHECK_THAT(error("TERSE_HTTP_LISTN", "x"), Contains("the nearest is TERSE_HTTP_LISTEN"));
  CHECK_THAT(error("TERSE_PUBLIC_URL", "x"), Contains("the nearest is TERSE_HTTP_PUBLIC_URL"));
}

TEST_CASE("A wildcard address needs a public URL to serve, but not to be reached", "[config]") {
  ConfigSources sources;
  sources.environment["TERSE_HTTP_LISTEN"] = GENERATE("0.0.0.0:80", "[::]:80");
  CHECK_THAT(ErrorOf(LoadConfig(sources)), Contains("--public-url"));
  CHECK(FindSocket(sources).value() == "data/terse.sock");
  sources.flags["http.public_url"] = "s.example";
  CHECK(LoadConfig(sources).value().links.public_url == "https://s.example");
}

}  // namespace
}  // namespace terse::node
