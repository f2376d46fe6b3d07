#include "terse/store/data_directory.h"

#include <filesystem>
#include <string>

#include <catch2/catch.hpp>

#include "support/store_rig.h"

namespace terse::store {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;
using testing::Must;

std::string Refusal(const std::string& path) {
  return DataDirectory::Open(path).status().ToString();
}

TEST_CASE("A new data directory is private and states its format", "[store][directory]") {
  const testing::TempDir parent;
  const DataDirectory directory = Must(DataDirectory::Open(parent / GENERATE("a/data", "a/data/")));
  CHECK(directory.PathOf("FORMAT") == parent / "a/data/FORMAT");
  CHECK(Must(ReadFile(directory.PathOf("FORMAT"), 64)) == StrFormat("%d\n", kFormatVersion));
  CHECK(fs::status(parent / "a/data").permissions() == fs::perms::owner_all);
  CHECK(fs::status(directory.database_path()).permissions() == fs::perms::owner_all);
}

TEST_CASE("A data directory has one user at a time", "[store][directory]") {
  const testing::TempDir path;
  {
    const DataDirectory first = Must(DataDirectory::Open(path.path()));
    CHECK_THAT(Refusal(path.path()), Contains("in use by another terse process"));
  }
  CHECK(DataDirectory::Open(path.path()).ok());
}

TEST_CASE("A newer or unreadable format is refused untouched", "[store][directory]") {
  const auto [format, cause] = GENERATE(table<std::string, std::string>({
      {std::to_string(kFormatVersion + 1), "run a newer release"},
      {"", "does not hold a format version"},
      {"one", "does not hold a format version"},
  }));
  const testing::TempDir path;
  Must(ReplaceFile(path / "FORMAT", format));
  CHECK_THAT(Refusal(path.path()), Contains(cause));
  CHECK(Must(ReadFile(path / "FORMAT", 64)) == format);
  CHECK(std::ranges::distance(fs::directory_iterator(path.path())) == 1);
}

TEST_CASE("Something else's database, or a file, is not a data directory", "[store][directory]") {
  const testing::TempDir path;
  fs::create_directory(path / "db");
  CHECK_THAT(Refusal(path.path()), Contains("no FORMAT file"));
  CHECK_FALSE(fs::exists(path / "FORMAT"));
  Must(ReplaceFile(path / "file", ""));
  CHECK_THAT(Refusal(path / "file"), Contains("Not a directory"));
}

}  // namespace
}  // namespace terse::store
