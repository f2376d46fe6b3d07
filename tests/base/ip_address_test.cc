#include "terse/base/ip_address.h"

#include <string>
#include <string_view>

#include <catch2/catch.hpp>

namespace terse {
namespace {

using namespace std::string_view_literals;

TEST_CASE("An address is read in the forms that proxies write", "[ip]") {
  const auto [text, expected] = GENERATE(table<const char*, const char*>({
      {"192.0.2.8", "192.0.2.8"},
      {"0.0.0.0", "0.0.0.0"},
      {"255.255.255.255:65535", "255.255.255.255"},
      {"::ffff:192.0.2.8", "192.0.2.8"},
      {"::", "::"},
      {"2001:DB8:0:0:0:0:0:1", "2001:db8::1"},
      {"1::2", "1::2"},
      {"[2001:db8::1]", "2001:db8::1"},
      {"[2001:db8::1]:443", "2001:db8::1"},
  }));
  CAPTURE(text);
  CHECK(IpNetwork{.first = IpAddress::Parse(text).value()}.ToString() == expected);
}

TEST_CASE("IPv4 is held in its mapped form", "[ip]") {
  CHECK(IpAddress::Parse("1.2.3.4") ==
        IpAddress{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 1, 2, 3, 4}});
}

TEST_CASE("What is not an address is refused", "[ip]") {
  for (const std::string_view text :
       {"",           "unknown",   "1.2.3",       "1.2.3.",   "1.2.3.4.5", "1.2.3.256",
        "1.2.3.1000", "01.2.3.4",  "1.2.3.04",    " 1.2.3.4", "1.2.3.4:",  "1.2.3.4:65536",
        "1.2.3.4:x",  "1.2.3.4/8", "[1.2.3.4]",   "[::1",     "[::1]80",   "[]",
        ":::",        "1::2::3",   "fe80::1%eth0"}) {
    CAPTURE(text);
    CHECK_FALSE(IpAddress::Parse(text));
  }
  CHECK_FALSE(IpAddress::Parse("::1\0x"sv));
  CHECK_FALSE(IpAddress::Parse(std::string(5000, ':')));
}

TEST_CASE("A network is written in its shortest form", "[ip]") {
  const auto [text, expected] = GENERATE(table<const char*, const char*>({
      {"10.0.0.0/8", "10.0.0.0/8"},
      {"10.255.2.3/9", "10.128.0.0/9"},
      {"10.1.2.3/32", "10.1.2.3"},
      {"0.0.0.0/0", "0.0.0.0/0"},
      {"::ffff:10.0.0.0/104", "10.0.0.0/8"},
      {"2001:db8:ffff::/33", "2001:db8:8000::/33"},
      {"::/0", "::/0"},
      {"::1", "::1"},
  }));
  CHECK(IpNetwork::Parse(text).value().ToString() == expected);
}

TEST_CASE("A bad network is named in the error", "[ip]") {
  const std::string text = GENERATE("", "/8", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/-1", "::/129",
                                    "10.0.0.1:80", "10/8", "10.0.0.0/8/8", "localhost");
  CHECK_THAT(std::string(MessageOf(IpNetwork::Parse(text).status())),
             Catch::StartsWith('"' + text + '"'));
}

TEST_CASE("A network holds exactly the addresses with its prefix", "[ip]") {
  const IpAddress base = IpAddress::Parse("2001:db8:a5a5:5a5a:f0f0:f0f:1234:5678").value();
  for (int bits = 0; bits <= 128; ++bits) {
    const IpNetwork network =
        IpNetwork::Parse(StrFormat("%s/%d", IpNetwork{.first = base}.ToString(), bits)).value();
    for (int flipped = 0; flipped < 128; ++flipped) {
      IpAddress other = base;
      other.bytes[flipped / 8] ^= 0x80 >> (flipped % 8);
      CAPTURE(bits, flipped);
      REQUIRE(network.Contains(other) == (flipped >= bits));
    }
  }
  CHECK_FALSE(IpNetwork::Parse("0.0.0.0/0")->Contains(base));
}

}  // namespace
}  // namespace terse
