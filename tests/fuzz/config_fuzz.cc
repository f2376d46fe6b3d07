// libFuzzer target for the values of settings: what is accepted prints as a file that loads to it.
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <string>

#include "invariant.h"
#include "node/settings.h"
#include "support/temp_dir.h"
#include "terse/base/text.h"

namespace terse::node {
namespace {

using testing::Require;

void Check(const std::string& value) {
  static const testing::TempDir directory;
  Config config;
  config.links.public_url = "https://s.example";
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
  const std::string printed = PrintConfig(config);
  const std::string file = directory / "terse.toml";
  std::ofstream(file) << printed;
  const StatusOr<Config> loaded = LoadConfig({.file = file, .environment = {}, .flags = {}});
  Require(loaded.ok(), "a printed configuration loads: " + loaded.status().ToString());
  Require(PrintConfig(*loaded) == printed, "a printed configuration loads to the same values");
}

}  // namespace
}  // namespace terse::node

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  terse::node::Check(std::string(reinterpret_cast<const char*>(data), size));
  return 0;
}
