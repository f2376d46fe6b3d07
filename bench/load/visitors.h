// Who follows links, and what their browsers send.
#pragma once

#include <string>
#include <vector>

#include "load/random.h"
#include "terse/base/ip_address.h"

namespace terse::bench {

struct Browser {
  std::string agent;
  std::string referrer;  // A URL, or empty.
  // Those two and the usual others, each line ending in CRLF. Without X-Forwarded-For, Connection
  // and the empty line.
  std::string headers;
};

// Made up, and only ever text in a header: nothing connects to it.
struct Address {
  std::string text;
  IpAddress parsed;
};

struct Visitor {
  const Browser& browser;
  const Address& address;
};

// 300,000 visitors, who share a few thousand browsers and, independently, a few thousand addresses.
class Crowd {
 public:
  Crowd();

  Visitor Next();
  // A browser whose user agent and referrer have never been seen.
  Browser NextStranger();

 private:
  const std::vector<Browser>& browsers_;
  const std::vector<Address>& addresses_;
  Random random_{40};
};

}  // namespace terse::bench
