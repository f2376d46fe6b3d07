#include "load/visitors.h"

#include <array>
#include <utility>

#include <absl/strings/str_format.h>

#include "load/urls.h"

namespace terse::bench {
namespace {

constexpr size_t kBrowsers = 4096;
constexpr size_t kAddresses = 8192;
constexpr size_t kVisitors = 300'000;

std::string DesktopSystem(Random& random) {
  constexpr std::array kSystems = {"Windows NT 10.0; Win64; x64",
                                   "Macintosh; Intel Mac OS X 10_15_7", "X11; Linux x86_64"};
  return random.PickPopular(kSystems);
}

std::string AndroidSystem(Random& random) {
  const size_t version = random.Between(10, 15);
  return absl::StrFormat("Linux; Android %d; SM-A%sF", version, random.Token(kDigits, 3));
}

std::string Chrome(Random& random, const std::string& system, std::string_view mobile) {
  const size_t major = random.Between(110, 140);
  return absl::StrFormat(
      "Mozilla/5.0 (%s) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.%s.0 %sSafari/537.36",
      system, major, random.Token(kDigits, 4), mobile);
}

std::string Firefox(Random& random) {
  const size_t major = random.Between(115, 140);
  return absl::StrFormat("Mozilla/5.0 (%s; rv:%d.0) Gecko/20100101 Firefox/%d.0",
                         DesktopSystem(random), major, major);
}

std::string MobileSafari(Random& random) {
  const size_t major = random.Between(15, 18);
  return absl::StrFormat(
      "Mozilla/5.0 (iPhone; CPU iPhone OS %1$d_%2$d like Mac OS X) AppleWebKit/605.1.15 "
      "(KHTML, like Gecko) Version/%1$d.%2$d Mobile/15E148 Safari/604.1",
      major, random.Below(8));
}

std::string UserAgent(Random& random) {
  const double share = random.Fraction();
  if (share < 0.40) return Chrome(random, AndroidSystem(random), "Mobile ");
  if (share < 0.65) return MobileSafari(random);
  if (share < 0.93) return Chrome(random, DesktopSystem(random), "");
  return Firefox(random);
}

Browser MakeBrowser(Random& random, std::string agent, std::string referrer) {
  constexpr std::array kLanguages = {"en-US,en;q=0.9", "es-ES,es;q=0.9,en;q=0.8", "pt-BR,pt;q=0.9",
                                     "de-DE,de;q=0.9,en-US;q=0.8,en;q=0.7", "ja,en-US;q=0.9"};
  std::string headers = absl::StrFormat(
      "Host: localhost\r\n"
      "Upgrade-Insecure-Requests: 1\r\n"
      "User-Agent: %s\r\n"
      "Accept: text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,"
      "*/*;q=0.8\r\n"
      "Sec-Fetch-Site: cross-site\r\n"
      "Sec-Fetch-Mode: navigate\r\n"
      "Sec-Fetch-Dest: document\r\n"
      "Accept-Encoding: gzip, deflate, br\r\n"
      "Accept-Language: %s\r\n",
      agent, random.PickPopular(kLanguages));
  if (!referrer.empty()) headers += "Referer: " + referrer + "\r\n";
  return {std::move(agent), std::move(referrer), std::move(headers)};
}

const std::vector<Browser>& Browsers() {
  static const auto browsers = [] {
    Random random(20);
    UrlMaker sites(21);
    std::vector<Browser> made(kBrowsers);
    for (Browser& browser : made) {
      std::string referrer = random.Chance(0.7) ? "https://" + sites.NextHost() + "/" : "";
      browser = MakeBrowser(random, UserAgent(random), std::move(referrer));
    }
    return made;
  }();
  return browsers;
}

// In blocks that the five registries hand out, so that most have a country.
std::string PublicAddress(Random& random) {
  constexpr std::array kBlocks = {24, 31, 37,  41,  46,  49,  58,  67,  73,  78,  82,  86,
                                  92, 98, 103, 110, 117, 122, 177, 181, 189, 197, 201, 213};
  constexpr std::array kPrefixes = {"2003:00", "2409:40", "2601:01", "2804:01", "2a02:08"};
  if (random.Chance(0.2)) {
    std::string text = random.Pick(kPrefixes) + random.Token(kHex, 2);
    for (int group = 0; group < 6; ++group) text += ':' + random.Token(kHex, 4);
    return text;
  }
  std::string text = std::to_string(random.Pick(kBlocks));
  for (int part = 0; part < 3; ++part) text += '.' + std::to_string(random.Between(1, 254));
  return text;
}

const std::vector<Address>& Addresses() {
  static const auto addresses = [] {
    Random random(22);
    std::vector<Address> made(kAddresses);
    for (Address& address : made) {
      address.text = PublicAddress(random);
      address.parsed = IpAddress::Parse(address.text).value();
    }
    return made;
  }();
  return addresses;
}

}  // namespace

Crowd::Crowd() : browsers_(Browsers()), addresses_(Addresses()) {}

Visitor Crowd::Next() {
  Random traits(random_.Below(kVisitors));
  return {browsers_[traits.Below(kBrowsers)], addresses_[traits.Below(kAddresses)]};
}

Browser Crowd::NextStranger() {
  const uint64_t mark = random_.Next();
  return MakeBrowser(random_, absl::StrFormat("%s Build/%d", UserAgent(random_), mark),
                     absl::StrFormat("https://%x.example/", mark));
}

}  // namespace terse::bench
