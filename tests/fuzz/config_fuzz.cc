// libFuzzer target for the values of settings: what is accepted prints as a file that loads to it.
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <string>

#include "invariant.h"
#include "node/settings.h"
#include "support/temp_dir.h"
#include "terse/base/json_writer.h"
#include "terse/base/text.h"

namespace terse::node {
namespace {

using testing::Require;

StatusOr<Config> Load(const std::string& text) {
  static const testing::TempDir directory;
  const std::string file = directory / "terse.toml";
  std::ofstream(file) << text;
  return LoadConfig({.file = file, .environment = {}, .flags = {}});
}

void CheckRoundTrip(const Config& config) {
  const std::string printed = PrintConfig(config);
  const StatusOr<Config> loaded = Load(printed);
  Require(loaded.ok(), "a printed configuration loads: " + loaded.status().ToString());
  Require(PrintConfig(*loaded) == printed, "a printed configuration loads to the same values");
}

void CheckAsSettings(const std::string& value) {
  Config config;
  for (const Setting& setting : Settings()) {
    const std::string before = setting.print(config);
    const Status set = setting.set(value, config);
    if (set.ok()) continue;
    Require(!set.message().empty(), "a refusal has a cause");
    Require(Printable(MessageOf(set)) == MessageOf(set), "a refusal is one printable line");
    Require(setting.print(config) == before, "a refused value changes nothing");
  }
  // Each is valid alone, but an archive with so short a retention is refused.
  if (config.clicks.retention < std::chrono::days(2)) config.clicks.archive_dir.clear();
  // So are a cluster's settings without the rest of the cluster.
  if (config.cluster.node.empty()) config.cluster.node = "a";
  config.cluster.nodes = {{config.cluster.node, "10.0.0.1", 1, 0},
                          {config.cluster.node[0] == '0' ? "1" : "0", "10.0.0.2", 1, 1}};
  if (!config.cluster_listen) config.cluster_listen = {"10.0.0.1", 1};
  if (config.cluster_secret_file.empty()) config.cluster_secret_file = "secret";
  if (config.links.public_url.empty()) config.links.public_url = "https://s.example";
  CheckRoundTrip(config);
}

void CheckAsNode(const std::string& value) {
  const std::string text = JsonWriter().Value(value).Take();
  for (const std::string& fields :
       {StrFormat("name = %s, address = 'b:1'", text), StrFormat("name = 'b', address = %s", text),
        StrFormat("name = 'b', address = 'b:1', slot = %s", text)}) {
    const StatusOr<Config> loaded = Load(StrFormat(R"(
      http.public_url = 's.example'
      [cluster]
      node = 'a'
      secret_file = 'secret'
      nodes = [{name = 'a', address = '10.0.0.1:1', slot = 0}, {%s}])",
                                                   fields));
    if (loaded.ok()) CheckRoundTrip(*loaded);
  }
}

}  // namespace
}  // namespace terse::node

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string value(reinterpret_cast<const char*>(data), size);
  terse::node::CheckAsSettings(value);
  terse::node::CheckAsNode(value);
  return 0;
}
