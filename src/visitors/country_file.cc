#include "visitors/country_file.h"

#include <netinet/in.h>

#include <algorithm>
#include <cstring>

#include <absl/strings/ascii.h>

namespace terse::visitors {
namespace {

// How much of the search tree may go by without a country before the file is taken to have none.
constexpr uint32_t kMaxProbedNodes = 20'000;

Country CountryAt(MMDB_entry_s record, const char* const* path) {
  MMDB_entry_data_s value{};
  if (MMDB_aget_value(&record, &value, path) != MMDB_SUCCESS || !value.has_data ||
      value.type != MMDB_DATA_TYPE_UTF8_STRING || value.data_size != 2) {
    return 0;
  }
  const std::string_view code(value.utf8_string, 2);
  // ZZ is what some publishers write for no country.
  if (!std::ranges::all_of(code, absl::ascii_isupper) || code == "ZZ") return 0;
  return 1 + (26 * (code[0] - 'A')) + (code[1] - 'A');
}

Country CountryOf(const MMDB_entry_s& record) {
  constexpr std::array<const char*, 3> kNested = {"country", "iso_code", nullptr};
  constexpr std::array<const char*, 2> kFlat = {"country_code", nullptr};
  const Country country = CountryAt(record, kNested.data());
  return country != 0 ? country : CountryAt(record, kFlat.data());
}

// Not every file has the mapped form of its IPv4 networks, so these are looked up as IPv4.
MMDB_lookup_result_s LookUp(const MMDB_s& database, const IpAddress& address, int& error) {
  sockaddr_in6 ipv6{};
  ipv6.sin6_family = AF_INET6;
  std::memcpy(&ipv6.sin6_addr, address.bytes.data(), sizeof ipv6.sin6_addr);
  if (!IN6_IS_ADDR_V4MAPPED(&ipv6.sin6_addr)) {
    return MMDB_lookup_sockaddr(&database, reinterpret_cast<const sockaddr*>(&ipv6), &error);
  }
  sockaddr_in ipv4{};
  ipv4.sin_family = AF_INET;
  std::memcpy(&ipv4.sin_addr, &address.bytes[12], sizeof ipv4.sin_addr);
  return MMDB_lookup_sockaddr(&database, reinterpret_cast<const sockaddr*>(&ipv4), &error);
}

}  // namespace

CountryFile::~CountryFile() {
  if (open_) MMDB_close(&database_);
}

Status CountryFile::Open(const std::string& path) {
  const int error = MMDB_open(path.c_str(), MMDB_MODE_MMAP, &database_);
  if (error != MMDB_SUCCESS) {
    return Invalid(StrFormat("not a MaxMind DB file, or damaged (%s)", MMDB_strerror(error)));
  }
  open_ = true;
  if (HasCountries()) return OkStatus();
  return Invalid("no countries found: its records need country.iso_code or country_code");
}

Country CountryFile::Find(const IpAddress& address) {
  int error = MMDB_SUCCESS;
  const MMDB_lookup_result_s result = LookUp(database_, address, error);
  if (error != MMDB_SUCCESS || !result.found_entry) return 0;
  Decoded& decoded = decoded_[result.entry.offset % decoded_.size()];
  if (decoded.offset != result.entry.offset) {
    decoded = {.offset = result.entry.offset, .country = CountryOf(result.entry)};
  }
  return decoded.country;
}

bool CountryFile::HasCountries() const {
  const auto has_country = [](uint8_t type, const MMDB_entry_s& record) {
    return type == MMDB_RECORD_TYPE_DATA && CountryOf(record) != 0;
  };
  for (uint32_t i = 0; i < std::min(database_.metadata.node_count, kMaxProbedNodes); ++i) {
    MMDB_search_node_s node{};
    if (MMDB_read_node(&database_, i, &node) != MMDB_SUCCESS) return false;
    if (has_country(node.left_record_type, node.left_record_entry) ||
        has_country(node.right_record_type, node.right_record_entry)) {
      return true;
    }
  }
  return false;
}

}  // namespace terse::visitors
