// From an address to its country.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "terse/base/ip_address.h"
#include "terse/base/status.h"

namespace terse::visitors {

// 0 is unknown; otherwise 1 + 26 * first letter + second letter of the ISO code, with A as 0.
using Country = uint16_t;

// "SE", or "unknown".
std::string CountryName(uint32_t country);

// For one thread at a time, which may wait for the disk.
class Countries {
 public:
  // `path` is an operator's .mmdb file, or empty for the starter data inside the binary.
  // `scratch_directory` is writable, and nothing is left in it.
  static StatusOr<std::unique_ptr<Countries>> Open(const std::string& path,
                                                   const std::string& scratch_directory);
  virtual ~Countries() = default;

  virtual Country Find(const IpAddress& address) = 0;
};

}  // namespace terse::visitors
