#include "terse/visitors/countries.h"

#include <sys/stat.h>

#include <filesystem>
#include <string>

#include <absl/strings/str_replace.h>
#include <boost/json.hpp>
#include <catch2/catch.hpp>

#include "support/temp_dir.h"
#include "terse/base/files.h"
#include "terse/base/units.h"
#include "test_data.h"
#include "visitors/country_file.h"
#include "visitors/embedded.h"

namespace terse::visitors {
namespace {

using testing::TempDir;

std::string Find(Countries& countries, std::string_view address) {
  return CountryName(countries.Find(IpAddress::Parse(address).value()));
}

std::string OpenError(const std::string& path) {
  const TempDir scratch;
  const Status status = Countries::Open(path, scratch.path()).status();
  CHECK(std::filesystem::is_empty(scratch.path()));
  return std::string(MessageOf(status));
}

TEST_CASE("A country's number gives its code", "[countries]") {
  CHECK(CountryName(1) == "AA");
  CHECK(CountryName(1 + (26 * 18) + 4) == "SE");
  CHECK(CountryName(0) == "unknown");
  CHECK(CountryName(677) == "unknown");
}

TEST_CASE("The starter data knows long-standing networks", "[countries]") {
  const TempDir scratch;
  const auto countries = Countries::Open("", scratch.path()).value();
  CHECK(std::filesystem::is_empty(scratch.path()));
  CHECK(Find(*countries, "8.8.8.8") == "US");
  CHECK(Find(*countries, "89.160.20.130") == "SE");
  CHECK(Find(*countries, "2001:200::1") == "JP");
  for (const char* address : {"127.0.0.1", "10.1.2.3", "::1", "::", "fd00::1"}) {
    CHECK(Find(*countries, address) == "unknown");
  }
}

TEST_CASE("The cache never changes an answer", "[countries]") {
  const TempDir folder;
  REQUIRE(ReplaceFile(folder / "a.mmdb", EmbeddedCountries()).ok());
  CountryFile file;
  REQUIRE(file.Open(folder / "a.mmdb").ok());
  const auto countries = Countries::Open("", folder.path()).value();
  IpAddress address = IpAddress::Parse("0.0.0.0").value();
  size_t wrong = 0;
  for (uint32_t i = 0; i < 200'000; ++i) {
    // Every other address comes again soon; the rest overflow the cache.
    const uint32_t bits = (i % 2 == 0 ? i : i % 5000) * 2654435761U;
    for (size_t byte = 0; byte < 4; ++byte) address.bytes[12 + byte] = bits >> (8 * byte);
    wrong += countries->Find(address) != file.Find(address) ? 1 : 0;
  }
  CHECK(wrong == 0);
}

TEST_CASE("An operator's file may be overwritten while it is in use", "[countries]") {
  const TempDir folder;
  REQUIRE(ReplaceFile(folder / "a.mmdb", EmbeddedCountries()).ok());
  const auto countries = Countries::Open(folder / "a.mmdb", folder.path()).value();
  std::filesystem::resize_file(folder / "a.mmdb", 0);
  CHECK(Find(*countries, "8.8.8.8") == "US");
}

TEST_CASE("A file that cannot give countries is refused, with the reason", "[countries]") {
  const TempDir folder;
  const std::string path = folder / "a.mmdb";
  CHECK(OpenError(path) == path + " does not exist");
  CHECK(OpenError(folder.path()) == folder.path() + " is not a regular file");
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  CHECK(OpenError(folder / "pipe") == folder / "pipe is not a regular file");

  const std::string_view whole = EmbeddedCountries();
  for (const std::string_view damaged :
       {whole.substr(0, 0), whole.substr(0, 100'000), whole.substr(whole.size() - 100'000)}) {
    REQUIRE(ReplaceFile(path, damaged).ok());
    CHECK_THAT(OpenError(path), Catch::StartsWith(path + ": not a MaxMind DB file, or damaged"));
  }
  REQUIRE(ReplaceFile(path, absl::StrReplaceAll(ToAbsl(whole), {{"country_code", "network_name"}}))
              .ok());
  CHECK_THAT(OpenError(path), Catch::StartsWith(path + ": no countries found"));
  CHECK(MessageOf(Countries::Open("", folder / "absent").status()).starts_with("cannot create"));
}

TEST_CASE("MaxMind's test database gives the countries of its source", "[countries]") {
  const std::optional<std::string> stem = TestData("maxmind/GeoLite2-Country-Test");
  if (!stem) return;
  const TempDir scratch;
  const auto countries = Countries::Open(*stem + ".mmdb", scratch.path()).value();
  CHECK(Find(*countries, "89.160.20.130") == "SE");
  const boost::json::value source = boost::json::parse(ReadFile(*stem + ".json", kMiB).value());
  REQUIRE(source.as_array().size() > 100);
  for (const boost::json::value& row : source.as_array()) {
    const auto& [network, record] = *row.as_object().begin();
    const boost::json::value* country = record.as_object().if_contains("country");
    CAPTURE(network);
    CHECK(CountryName(countries->Find(IpNetwork::Parse(network).value().first)) ==
          (country == nullptr ? "unknown" : country->at("iso_code").as_string().c_str()));
  }
}

}  // namespace
}  // namespace terse::visitors
