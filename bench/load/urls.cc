#include "load/urls.h"

#include <array>
#include <vector>

#include <absl/strings/str_format.h>

namespace terse::bench {
namespace {

constexpr size_t kWordCount = 50'000;
constexpr size_t kHostCount = 100'000;

// A site keeps to one kind of path.
enum class PathKind : uint8_t { kArticle, kProduct, kVideo, kPost, kDocument, kPage, kSearch };
constexpr std::array kPathKinds = {PathKind::kArticle,  PathKind::kVideo, PathKind::kProduct,
                                   PathKind::kPost,     PathKind::kPage,  PathKind::kArticle,
                                   PathKind::kDocument, PathKind::kSearch};

// Letters appear about as often as in English, but follow no spelling, so these words compress
// worse than real ones.
std::string MakeWord(Random& random, size_t length) {
  constexpr std::string_view kVowels = "eeeeaaaoooiiiuy";
  constexpr std::string_view kConsonants = "tttttnnnnssssrrrrhhhdddlllccmmffwgpbvkjxz";
  std::string word;
  for (bool vowel = random.Chance(0.25); word.size() < length;
       vowel = !vowel && random.Chance(0.8)) {
    word += random.Pick(vowel ? kVowels : kConsonants);
  }
  return word;
}

// Most popular first; those are the short ones.
std::vector<std::string> MakeWords() {
  Random random(1);
  std::vector<std::string> words(kWordCount);
  for (size_t rank = 0; rank < words.size(); ++rank) {
    words[rank] = MakeWord(random, rank < 50 ? random.Between(2, 5) : random.Between(4, 10));
  }
  return words;
}

std::vector<std::string> MakeHosts() {
  constexpr std::array kPrefixes = {"www.", "", "blog.", "shop.", "news.", "docs.", "m.", "app."};
  constexpr std::array kSuffixes = {".com", ".org", ".net", ".co.uk",  ".de", ".io",
                                    ".fr",  ".jp",  ".in",  ".com.br", ".tv", ".edu"};
  Random random(2);
  std::vector<std::string> hosts(kHostCount);
  for (std::string& host : hosts) {
    host = random.PickPopular(kPrefixes);
    host += MakeWord(random, random.Between(5, 14));
    host += random.PickPopular(kSuffixes);
  }
  return hosts;
}

const std::vector<std::string>& Words() {
  static const auto words = MakeWords();
  return words;
}

const std::vector<std::string>& Hosts() {
  static const auto hosts = MakeHosts();
  return hosts;
}

void StartParameter(std::string& url, std::string_view name) {
  url += url.find('?') == std::string::npos ? '?' : '&';
  url.append(name) += '=';
}

}  // namespace

std::string UrlMaker::Next() {
  const size_t site = random_.Zipf(kHostCount);
  std::string url = (site % 25 == 24 ? "http://" : "https://") + Hosts()[site] + '/';
  AppendPath(url, site);
  AppendTracking(url);
  return url;
}

const std::string& UrlMaker::NextHost() { return random_.PickPopular(Hosts()); }

void UrlMaker::AppendWords(std::string& url, size_t count, char separator) {
  for (size_t i = 0; i < count; ++i) {
    if (i > 0) url += separator;
    url += random_.PickPopular(Words());
  }
}

void UrlMaker::AppendPath(std::string& url, size_t site) {
  switch (kPathKinds[site % kPathKinds.size()]) {
    case PathKind::kArticle:
      url += std::to_string(random_.Between(2012, 2026));
      absl::StrAppendFormat(&url, "/%02d/", random_.Between(1, 12));
      AppendWords(url, random_.Between(3, 11), '-');
      break;
    case PathKind::kProduct:
      AppendWords(url, random_.Between(2, 7), '-');
      url += "/p/" + random_.Token(kDigits, 9);
      break;
    case PathKind::kVideo:
      url += "watch?v=" + random_.Token(kBase62, 11);
      break;
    case PathKind::kPost:
      url += Words()[random_.Below(kWordCount)];
      url += "/status/1" + random_.Token(kDigits, 18);
      break;
    case PathKind::kDocument:
      url += "document/d/" + random_.Token(kBase62, 44) + "/edit";
      break;
    case PathKind::kPage:
      AppendWords(url, random_.Between(1, 5), '/');
      break;
    case PathKind::kSearch:
      url += "search?q=";
      AppendWords(url, random_.Between(1, 6), '+');
      url += "&sid=" + random_.Token(kHex, 16);
      break;
  }
}

void UrlMaker::AppendTracking(std::string& url) {
  constexpr std::array kSources = {"newsletter", "facebook", "twitter", "instagram", "linkedin"};
  constexpr std::array kMedia = {"social", "email", "cpc", "referral", "sms", "qr"};
  constexpr std::array kClickIds = {"fbclid", "gclid", "si", "ref", "mc_eid"};
  if (random_.Chance(0.35)) {
    StartParameter(url, "utm_source");
    url += random_.PickPopular(kSources);
    StartParameter(url, "utm_medium");
    url += random_.PickPopular(kMedia);
    StartParameter(url, "utm_campaign");
    AppendWords(url, random_.Between(1, 3), '_');
  }
  if (random_.Chance(0.15)) {
    StartParameter(url, random_.PickPopular(kClickIds));
    url += random_.Token(kBase62, random_.Between(10, 64));
  }
  if (random_.Chance(0.015)) {  // Signed URLs make the long tail.
    StartParameter(url, "signature");
    url += random_.Token(
        kBase62, 64 + std::min<size_t>(static_cast<size_t>(random_.Exponential(200)), 1500));
  }
}

}  // namespace terse::bench
