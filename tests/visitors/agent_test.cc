// The agents here follow the shapes of real ones, and are model-labelled.
#include "terse/visitors/agent.h"

#include <string>

#include <catch2/catch.hpp>

#include "terse/base/status.h"

namespace terse::visitors {
namespace {

std::string Blink(std::string_view platform, std::string_view rest) {
  return StrFormat("Mozilla/5.0 (%s) AppleWebKit/537.36 (KHTML, like Gecko) %s", platform, rest);
}

std::string Desktop(std::string_view platform, std::string_view rest = "") {
  return Blink(platform, StrFormat("Chrome/131.0.0.0 Safari/537.36%s", rest));
}

std::string AndroidView(std::string_view app) {
  return Blink("Linux; Android 14; Pixel 8 Build/AP2A.240805.005; wv",
               StrFormat("Version/4.0 Chrome/131.0.6778.39 Mobile Safari/537.36 %s", app));
}

std::string Iphone(std::string_view rest) {
  return StrFormat(
      "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 "
      "(KHTML, like Gecko) %s",
      rest);
}

std::string Describe(std::string_view user_agent) {
  static AgentClassifier classifier;
  const Agent agent = classifier.Classify(user_agent);
  if (agent.bot) return "bot";
  return StrFormat("%s, %s, %s", BrowserName(agent.browser), SystemName(agent.system),
                   DeviceName(agent.device));
}

TEST_CASE("Browsers are named with their system and device", "[agent]") {
  const char* windows = "Windows NT 10.0; Win64; x64";
  CHECK(Describe(Desktop(windows)) == "Chrome, Windows, desktop");
  CHECK(Describe(Desktop(windows, " Edg/131.0.0.0")) == "Edge, Windows, desktop");
  CHECK(Describe(Desktop("X11; Linux x86_64", " OPR/115.0.0.0")) == "Opera, Linux, desktop");
  CHECK(Describe(Desktop("X11; CrOS x86_64 14541.0.0")) == "Chrome, ChromeOS, desktop");
  CHECK(Describe(Desktop("Linux; Android 10; K")) == "Chrome, Android, tablet");
  CHECK(Describe(Desktop("Windows NT 10.0; Xbox; Xbox One", " Edge/44.1")) == "Edge, Xbox, other");
  CHECK(Describe(Blink("Linux; Android 10; K",
                       "SamsungBrowser/27.0 Chrome/125.0.0.0 Mobile Safari/537.36")) ==
        "Samsung Internet, Android, mobile");
  CHECK(Describe(Blink("Linux; Android 11; CUBOT X50", "Chrome/131.0.0.0 Mobile Safari/537.36")) ==
        "Chrome, Android, mobile");
  CHECK(Describe(Blink("SMART-TV; Linux; Tizen 6.0", "Version/6.0 TV Safari/537.36")) ==
        "unknown, Tizen, other");
  CHECK(Describe(Blink("Macintosh; Intel Mac OS X 10_15_7", "Version/18.1 Safari/605.1.15")) ==
        "Safari, macOS, desktop");
  CHECK(Describe(Blink("iPad; CPU OS 17_7 like Mac OS X",
                       "CriOS/131.0 Mobile/15E148 Safari/604")) == "Chrome, iOS, tablet");
  CHECK(Describe(Iphone("Version/18.1 Mobile/15E148 Safari/604.1")) == "Safari, iOS, mobile");
  CHECK(Describe("Mozilla/5.0 (Android 14; Mobile; rv:133.0) Gecko/133.0 Firefox/133.0") ==
        "Firefox, Android, mobile");
  CHECK(Describe("Mozilla/5.0 (Windows NT 6.1; Trident/7.0; Tablet PC 2.0; rv:11.0) like Gecko") ==
        "Internet Explorer, Windows, desktop");
  CHECK(Describe("Mozilla/5.0 (Studios; Macros 3) Novel/1.2") == "unknown, unknown, unknown");
}

TEST_CASE("In-app browsers are people, whatever the app adds", "[agent]") {
  const auto [app, name] = GENERATE(table<const char*, std::string>({
      {"Instagram 356.0.0.41.101 (34/14; 420dpi; 1080x2400; Google; Pixel 8; en_US)", "Instagram"},
      {"[FB_IAB/FB4A;FBAV/490.0.0.63.82;FBMF/Google;FBBD/google;]", "Facebook"},
      {"[FBAN/MessengerForiOS;FBAV/480.0.0.32.109]", "Messenger"},
      {"musical_ly_37.2.0 JsSdk/2.0 Channel/googleplay NewsArticle/9 BytedanceWebview/d8",
       "TikTok"},
      {"MicroMessenger/8.0.53(0x18003531) NetType/WIFI Language/zh_CN", "WeChat"},
      {"Snapchat/13.17.0.42 (like Safari/8619.2.8.10.7, panda)", "Snapchat"},
      {"[LinkedInApp]/9.30.2317", "LinkedIn"},
      {"GSA/343.0.695551749 Safari/604.1", "Google app"},
      {"Line/14.19.1/IAB", "LINE"},
      {"NAVER(inapp; search; 2000; 12.8.5)", "Naver"},
  }));
  CHECK(Describe(AndroidView(app)) == name + ", Android, mobile");
  CHECK(Describe(Iphone(StrFormat("Mobile/15E148 %s", app))) == name + ", iOS, mobile");
}

TEST_CASE("A web view of an unnamed app is a person", "[agent]") {
  CHECK(Describe(AndroidView("")) == "Android WebView, Android, mobile");
  CHECK(Describe(Iphone("Mobile/15E148")) == "iOS WebView, iOS, mobile");
}

TEST_CASE("Preview fetchers, crawlers and tools are bots", "[agent]") {
  const std::string agent = GENERATE(values<std::string>({
      "",
      " \t",
      "curl/8.5.0",
      "WhatsApp/2.23.20.0 A",
      "TelegramBot (like TwitterBot)",
      "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)",
      "Mozilla/5.0 (compatible; Discordbot/2.0; +https://discordapp.com)",
      "Mozilla/5.0 (Windows NT 6.1; WOW64) SkypeUriPreview Preview/0.5",
      "Mozilla/5.0 (compatible; Bluesky Cardyb/1.1)",
      "facebookexternalhit/1.1;line-poker/1.0",
      Desktop("Macintosh", " facebookexternalhit/1.1 Facebot Twitterbot/1.0"),
      Blink("X11; Linux x86_64", "HeadlessChrome/131.0.0.0 Safari/537.36"),
      AndroidView("(compatible; GoogleOther)"),
      AndroidView("Instagram 356.0 (compatible; NewBot/1.0)"),
      AndroidView("Selenium Instagram 356.0"),
  }));
  CAPTURE(agent);
  CHECK(Describe(agent) == "bot");
}

TEST_CASE("Only the start of a long agent is looked at", "[agent]") {
  const std::string padded =
      Desktop("X11; Linux x86_64", " " + std::string(kMaxAgentBytes, '\xff'));
  CHECK(Describe(padded + " Googlebot/2.1") == "Chrome, Linux, desktop");
}

TEST_CASE("Stored numbers keep their names", "[agent]") {
  CHECK(DeviceName(4) == "other");
  CHECK(BrowserName(42) == "Oppo Browser");
  CHECK(SystemName(18) == "tvOS");
  for (const auto name : {DeviceName, BrowserName, SystemName}) {
    CHECK(name(0) == "unknown");
    CHECK(name(64) == "unknown");
  }
}

}  // namespace
}  // namespace terse::visitors
