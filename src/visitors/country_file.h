// Look-ups in a MaxMind DB file.
#pragma once

#include <maxminddb.h>

#include <array>
#include <cstdint>
#include <string>

#include "terse/base/ip_address.h"
#include "terse/base/status.h"
#include "terse/visitors/countries.h"

namespace terse::visitors {

// For one thread at a time.
class CountryFile {
 public:
  CountryFile() = default;
  CountryFile(const CountryFile&) = delete;
  CountryFile& operator=(const CountryFile&) = delete;
  ~CountryFile();

  // Call it once. The file is mapped: it may then be unlinked, but must not change. An error's
  // message does not name the file.
  Status Open(const std::string& path);
  // Unknown also where the file is damaged.
  Country Find(const IpAddress& address);

 private:
  // Many networks share a record, and decoding it costs more than finding it.
  struct Decoded {
    uint32_t offset = UINT32_MAX;
    Country country = 0;
  };

  bool HasCountries() const;

  MMDB_s database_{};
  bool open_ = false;
  std::array<Decoded, 1021> decoded_;
};

}  // namespace terse::visitors
