#include "load/visitors.h"

#include <array>

#include <absl/strings/str_format.h>

#include "load/random.h"
#include "load/urls.h"

namespace terse::bench {
namespace {

constexpr size_t kVisitorCount = 4096;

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

std::string MakeHeaders(Random& random, UrlMaker& referrers) {
  constexpr std::array kLanguages = {"en-US,en;q=0.9", "es-ES,es;q=0.9,en;q=0.8", "pt-BR,pt;q=0.9",
                                     "de-DE,de;q=0.9,en-US;q=0.8,en;q=0.7", "ja,en-US;q=0.9"};
  const std::string agent = UserAgent(random);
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
  if (random.Chance(0.7)) headers += "Referer: https://" + referrers.NextHost() + "/\r\n";
  return headers;
}

std::vector<std::string> MakeVisitors() {
  Random random(20);
  UrlMaker referrers(21);
  std::vector<std::string> visitors(kVisitorCount);
  for (std::string& headers : visitors) headers = MakeHeaders(random, referrers);
  return visitors;
}

}  // namespace

const std::vector<std::string>& VisitorHeaders() {
  static const auto visitors = MakeVisitors();
  return visitors;
}

}  // namespace terse::bench
