#include "cluster/secrets.h"

#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include <catch2/catch.hpp>

#include "support/temp_dir.h"

namespace terse::cluster {
namespace {

using Catch::Contains;

constexpr std::string_view kFirst = "0123456789abcdef0123456789abcdef";
constexpr std::string_view kSecond = "a passphrase of more than 32 characters";

StatusOr<std::vector<SharedKey>> Read(const std::string& text) {
  const testing::TempDir directory;
  std::ofstream(directory / "secret") << text;
  return ReadSecrets(directory / "secret");
}

TEST_CASE("A secret file gives the same keys however it was saved", "[cluster]") {
  const SharedKey first = Read(std::string(kFirst)).value().at(0);
  const SharedKey second = Read(std::string(kSecond)).value().at(0);
  CHECK(first.key != second.key);
  CHECK(first.identity != second.identity);
  for (const std::string& text :
       {StrFormat("%s\n%s\n", kFirst, kSecond),
        StrFormat("\xEF\xBB\xBF%s\r\n%s\r\n", kFirst, kSecond),
        StrFormat("\n  %s\t\n \n%s  ", kFirst, kSecond),
        StrFormat("# %s\n%s\n#%s\n%s", kSecond, kFirst, kFirst, kSecond)}) {
    CAPTURE(text);
    const std::vector<SharedKey> keys = Read(text).value();
    REQUIRE(keys.size() == 2);
    CHECK(keys[0].key == first.key);
    CHECK(keys[1].key == second.key);
  }
}

// From `printf 'terse cluster identity' | openssl dgst -sha256 -hmac SECRET`.
TEST_CASE("A secret's identity is the same in every release", "[cluster]") {
  CHECK(Read(std::string(kFirst)).value().at(0).identity ==
        "terse-cluster:defbba037f7f2ea9e7ea9cab7216f52822fc11576f872c07d9013fb1ce06704c");
}

TEST_CASE("A fault in the secret file is named, and no secret is shown", "[cluster]") {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"", "has no secret"},
      {"\r\n# to do\n", "openssl rand -hex 32"},
      {StrFormat("%s\n\n%s", kSecond, kFirst.substr(0, 31)), ":3: the secret has 31 characters"},
      {StrFormat("%s\u200B", kFirst), ":1: the secret has a character that is not printable"},
      {StrFormat("\xFF\xFE%s", kFirst), "plain text"},
      {std::string(100'000, 'a'), "is larger than"},
  };
  for (const auto& [text, cause] : rows) {
    CHECK_THAT(Read(text).status().ToString(), Contains(cause) && !Contains("0123456789"));
  }
  CHECK_THAT(ReadSecrets(testing::TempDir() / "none").status().ToString(),
             Contains("does not exist") && Contains("openssl rand -hex 32"));
}

}  // namespace
}  // namespace terse::cluster
