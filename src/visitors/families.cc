#include "visitors/families.h"

#include <algorithm>
#include <array>
#include <vector>

#include "terse/base/text.h"

namespace terse::visitors {
namespace {

// A name's position is stored, so these three lists only grow at their ends.
constexpr auto kDevices =
    std::to_array<std::string_view>({"unknown", "desktop", "mobile", "tablet", "other"});

// clang-format off
constexpr auto kBrowsers = std::to_array<std::string_view>({
    "unknown", "Chrome", "Safari", "Firefox", "Edge", "Opera", "Samsung Internet",
    "Internet Explorer", "Brave", "Vivaldi", "DuckDuckGo", "Yandex Browser", "UC Browser",
    "QQ Browser", "Huawei Browser", "Mi Browser", "Whale", "Silk", "Android Browser",
    "Android WebView", "iOS WebView", "Facebook", "Messenger", "Instagram", "Threads", "TikTok",
    "WeChat", "Snapchat", "LinkedIn", "Google app", "X", "Pinterest", "LINE", "KakaoTalk",
    "Telegram", "WhatsApp", "Naver", "Baidu", "Weibo", "Ecosia", "Coc Coc", "Vivo Browser",
    "Oppo Browser"});

constexpr auto kSystems = std::to_array<std::string_view>({
    "unknown", "Windows", "macOS", "iOS", "Android", "Linux", "ChromeOS", "HarmonyOS",
    "Windows Phone", "BlackBerry", "KaiOS", "Tizen", "webOS", "BSD", "PlayStation", "Xbox",
    "Nintendo", "Symbian", "tvOS"});
// clang-format on

static_assert(kDevices.size() <= 8 && kBrowsers.size() <= 64 && kSystems.size() <= 32);

// A misspelt name does not compile.
consteval uint8_t Number(std::span<const std::string_view> names, std::string_view name) {
  uint8_t number = 0;
  while (*(names.data() + number) != name) ++number;
  return number;
}
consteval uint8_t Device(std::string_view name) { return Number(kDevices, name); }
consteval uint8_t Browser(std::string_view name) { return Number(kBrowsers, name); }
consteval uint8_t System(std::string_view name) { return Number(kSystems, name); }

struct Rule {
  uint8_t value;
  std::string_view clues;  // With "|" between them.
};

// Preview fetchers that isbot may miss, and what gives a robot away even behind an app's name.
constexpr std::string_view kRobotClues =
    "facebookexternalhit|facebookcatalog|meta-external|kakaotalk-scrap|line-poker|vkshare|"
    "mastodon/|pleroma|akkoma|misskey/|cardyb|iframely|embedly|slack-imgproxy|unfurl|preview|"
    "http://|https://|bot/|crawler|spider|headless|lighthouse";

constexpr auto kAppRules = std::to_array<Rule>({
    {Browser("Threads"), "barcelona "},
    {Browser("Instagram"), "instagram"},
    {Browser("Messenger"), "fban/messenger|fb_iab/messenger|orca-android"},
    {Browser("Facebook"), "fban/|fbav/|fb_iab/"},
    {Browser("TikTok"), "musical_ly|trill_|tiktok|bytedancewebview"},
    {Browser("WeChat"), "micromessenger/|wechat/"},
    {Browser("Snapchat"), "snapchat"},
    {Browser("LinkedIn"), "linkedinapp"},
    {Browser("Google app"), "gsa/|googleapp/"},
    {Browser("X"), "twitter for |twitterandroid"},
    {Browser("Pinterest"), "[pinterest/|pinterest for "},
    {Browser("LINE"), " line/"},
    {Browser("KakaoTalk"), "kakaotalk"},
    {Browser("Telegram"), "telegram-android/|telegram-ios/"},
    {Browser("WhatsApp"), "wa4a/|waios/"},
    {Browser("Naver"), "naver(inapp"},
    {Browser("Baidu"), "baiduboxapp/"},
    {Browser("Weibo"), "weibo"},
});

constexpr auto kBrowserRules = std::to_array<Rule>({
    {Browser("Edge"), "edg/|edge/|edga/|edgios/"},
    {Browser("UC Browser"), "ucbrowser|uc browser|ucmobile|ucweb|ubrowser/"},
    {Browser("Opera"), "opr/|opt/|opx/|opios/|opera/|opera "},
    {Browser("Samsung Internet"), "samsungbrowser/"},
    {Browser("Brave"), "brave"},
    {Browser("Vivaldi"), "vivaldi/|vivaios/"},
    {Browser("DuckDuckGo"), "duckduckgo/|ddg/"},
    {Browser("Ecosia"), "ecosia"},
    {Browser("Yandex Browser"), "yabrowser/|yasearchbrowser/"},
    {Browser("QQ Browser"), "qqbrowser|mqqbrowser"},
    {Browser("Huawei Browser"), "huaweibrowser/"},
    {Browser("Mi Browser"), "miuibrowser/"},
    {Browser("Vivo Browser"), "vivobrowser/"},
    {Browser("Oppo Browser"), "heytapbrowser/|oppobrowser/"},
    {Browser("Baidu"), "baidubrowser|bidubrowser"},
    {Browser("Whale"), "whale/"},
    {Browser("Coc Coc"), "coc_coc_browser/"},
    {Browser("Silk"), "silk/"},
    {Browser("Internet Explorer"), "msie |trident/|iemobile"},
    {Browser("Firefox"), "firefox|fxios/|focus/|klar/"},
    {Browser("Android WebView"), "; wv)|version/4.0 chrome/"},
    {Browser("Chrome"), "chrome/|crios/|crmo/|chromium/"},
    {Browser("Safari"), "safari"},
    {Browser("iOS WebView"), "applewebkit/"},
});

constexpr auto kSystemRules = std::to_array<Rule>({
    {System("Xbox"), "xbox"},
    {System("PlayStation"), "playstation"},
    {System("Nintendo"), "nintendo"},
    {System("Windows Phone"), "windows phone|windows mobile|windows ce|wpdesktop"},
    {System("HarmonyOS"), "harmonyos|openharmony"},
    {System("KaiOS"), "kaios"},
    {System("Tizen"), "tizen"},
    {System("webOS"), "webos|web0s|hpwos"},
    {System("BlackBerry"), "blackberry|bb10|rim tablet"},
    {System("Symbian"), "symbian|symbos|series60|series 60"},
    {System("tvOS"), "appletv|apple tv|tvos"},
    {System("iOS"), "(iphone;|(ipad;"},
    {System("Android"), "android|adr |silk/|oculusbrowser"},
    {System("iOS"), "iphone|ipad|ipod|ios |ios/|ios;|crios/|fxios/|edgios/"},
    {System("ChromeOS"), "cros "},
    {System("Windows"), "windows|win32|win64|winnt|win9"},
    {System("macOS"), "macintosh|mac os|macos|mac_powerpc"},
    {System("BSD"), "freebsd|openbsd|netbsd|dragonfly"},
    {System("Linux"), "linux|ubuntu|debian|fedora"},
    // Apple's own HTTP library names the processor only on a Mac.
    {System("macOS"), "(x86_64)|(i386)|(arm64)"},
    {System("iOS"), "cfnetwork/"},
});

constexpr auto kDeviceRules = std::to_array<Rule>({
    // Televisions, consoles, headsets, watches and cars.
    {Device("other"),
     "smart-tv|smarttv|tv safari|tv;|tv)|android tv|androidtv|googletv|appletv|apple tv|tvos|hbbtv|"
     "web0s|netcast|bravia|roku|crkey|; aft|mibox|xbox|playstation|nintendo|oculusbrowser|"
     "vr safari|watchos|tesla/"},
    {Device("desktop"), "tablet pc"},
    {Device("tablet"), "ipad|tablet|kindle|playbook|sm-t|sm-x|sm-p|mediapad|matepad|lenovo tb"},
    {Device("mobile"), "mobi|iphone|ipod|phone|iemobile|opera mini|blackberry|symbian|midp"},
});

void AddClues(std::vector<Clue>& clues, Trait trait, std::span<const Rule> rules) {
  for (const Rule& rule : rules) {
    for (const std::string_view text : Split(rule.clues, '|')) {
      clues.push_back({.text = text, .trait = trait, .value = rule.value});
    }
  }
}

// Many a WebKit browser says "Safari", and all say "AppleWebKit".
uint8_t BrowserOn(uint8_t system, uint8_t browser) {
  if (system == System("iOS")) return browser;
  if (browser == Browser("iOS WebView")) return 0;
  if (browser != Browser("Safari")) return browser;
  if (system == System("Android")) return Browser("Android Browser");
  return system == System("macOS") || system == System("Windows") ? browser : 0;
}

// For an agent that does not name its device.
uint8_t UsualDevice(const Agent& agent) {
  switch (agent.system) {
    case System("Windows"):
    case System("macOS"):
    case System("Linux"):
    case System("ChromeOS"):
    case System("BSD"):
      return Device("desktop");
    case System("Android"):  // Its browsers say "Mobile" on phones; other programs say nothing.
      return agent.browser != 0 ? Device("tablet") : Device("mobile");
    case System("unknown"):
      return 0;
    default:
      return Device("mobile");
  }
}

std::string_view NameIn(std::span<const std::string_view> names, uint32_t number) {
  return names[number < names.size() ? number : 0];
}

}  // namespace

std::string_view DeviceName(uint32_t device) { return NameIn(kDevices, device); }
std::string_view BrowserName(uint32_t browser) { return NameIn(kBrowsers, browser); }
std::string_view SystemName(uint32_t system) { return NameIn(kSystems, system); }

std::span<const Clue> Clues() {
  static const std::vector<Clue> clues = [] {
    std::vector<Clue> all;
    AddClues(all, Trait::kRobot, std::array{Rule{1, kRobotClues}});
    AddClues(all, Trait::kBrowser, kAppRules);
    AddClues(all, Trait::kBrowser, kBrowserRules);
    AddClues(all, Trait::kSystem, kSystemRules);
    AddClues(all, Trait::kDevice, kDeviceRules);
    return all;
  }();
  return clues;
}

bool IsInApp(uint8_t browser) {
  return std::ranges::find(kAppRules, browser, &Rule::value) != kAppRules.end();
}

Agent Reconciled(Agent agent) {
  agent.browser = BrowserOn(agent.system, agent.browser);
  if (agent.device == 0) agent.device = UsualDevice(agent);
  return agent;
}

}  // namespace terse::visitors
