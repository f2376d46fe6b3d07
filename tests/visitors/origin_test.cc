#include "terse/visitors/origin.h"

#include <string>
#include <vector>

#include <catch2/catch.hpp>

namespace terse::visitors {
namespace {

std::string Client(const char* peer, const std::vector<std::string_view>& lines) {
  const std::vector<IpNetwork> proxies = {*IpNetwork::Parse("127.0.0.0/8"),
                                          *IpNetwork::Parse("::1"),
                                          *IpNetwork::Parse("192.0.2.0/24")};
  const IpAddress client = ForwardedClient(proxies, IpAddress::Parse(peer).value(), lines);
  return client == IpAddress() ? "none" : IpNetwork{.first = client}.ToString();
}

TEST_CASE("The visitor is the last address that is not a trusted proxy", "[origin]") {
  CHECK(Client("127.0.0.1", {"89.160.20.130, 192.0.2.8"}) == "89.160.20.130");
  CHECK(Client("::1", {"forged, 198.51.100.1,203.0.113.7:4711"}) == "203.0.113.7");
  CHECK(Client("::1", {"198.51.100.1", "[2001:db8::7]:80, 192.0.2.1", "192.0.2.2"}) ==
        "2001:db8::7");
  CHECK(Client("::1", {",203.0.113.7 ,\t, ", ""}) == "203.0.113.7");
  CHECK(Client("::1", {"192.0.2.1, 192.0.2.2"}) == "192.0.2.1");
  CHECK(Client("::1", {}) == "::1");
}

TEST_CASE("No address is taken on the word of a stranger", "[origin]") {
  CHECK(Client("203.0.113.7", {"198.51.100.1"}) == "203.0.113.7");
  CHECK(Client("127.0.0.1", {"198.51.100.1, unknown, 192.0.2.8"}) == "none");
  CHECK_FALSE(IsTrusted({}, IpAddress::Parse("127.0.0.1").value()));
}

TEST_CASE("A referrer's host is found as it is written", "[origin]") {
  const auto [referer, host] = GENERATE(table<const char*, std::string_view>({
      {"https://news.example/a/b?c#d", "news.example"},
      {"HTTP://News.Example.:8080", "News.Example."},
      {"https://user:p@ss@a.example/x@y", "a.example"},
      {"https://a.example?to=b@c.example", "a.example"},
      {"https://a.example\\@b.example", "a.example"},
      {"http://[2001:db8::1]:80/", "[2001:db8::1]"},
      {"android-app://com.google.android.gm/", "com.google.android.gm"},
      {"http://[2001:db8::1/", ""},
      {"/path?u=https://a.example", ""},
      {"://a.example", ""},
      {"file:///a", ""},
      {"about:blank", ""},
      {"", ""},
  }));
  CHECK(ReferrerHost(referer) == host);
}

TEST_CASE("A host is counted in one form", "[origin]") {
  CHECK(CanonicalHost("WWW.Example.COM.") == "www.example.com");
  CHECK(CanonicalHost("xn--bcher-kva.my_host") == "xn--bcher-kva.my_host");
  CHECK(CanonicalHost("192.0.2.8") == "192.0.2.8");
  CHECK(CanonicalHost("[2001:DB8:0::1]") == "[2001:db8::1]");
  for (const char* host : {"", ".", "a..b", ".a", "a..", "a b", "<b>", "=1+1", "a:80", "\xff.com",
                           "999.0.0.1", "[x]", "[::1]:80"}) {
    CAPTURE(host);
    CHECK_FALSE(CanonicalHost(host));
  }
  const std::string label = std::string(63, 'a') + ".";
  CHECK(CanonicalHost(label + label + label + std::string(61, 'a')));
  CHECK_FALSE(CanonicalHost(label + label + label + std::string(62, 'a')));
  CHECK_FALSE(CanonicalHost("a" + label + "com"));
}

}  // namespace
}  // namespace terse::visitors
