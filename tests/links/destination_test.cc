#include "terse/links/destination.h"

#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <catch2/catch.hpp>

#include "destination_invariants.h"
#include "terse/base/text.h"

namespace terse::links {
namespace {

using namespace std::string_literals;

Destination Accepted(std::string_view input, const std::vector<std::string>& app_schemes = {}) {
  const StatusOr<Destination> parsed = ParseDestination(input, app_schemes);
  INFO(Quote(input) << ": " << parsed.status());
  REQUIRE(parsed.ok());
  return *parsed;
}

void CheckRefused(const std::string& cause, const std::vector<std::string>& inputs,
                  const std::vector<std::string>& app_schemes = {}) {
  for (const std::string& input : inputs) {
    INFO(Quote(input));
    const Status status = ParseDestination(input, app_schemes).status();
    CHECK(absl::IsFailedPrecondition(status));
    CHECK_THAT(std::string(MessageOf(status)), Catch::Contains(cause));
  }
}

TEST_CASE("A URL that can stand in a header keeps its bytes", "[destination]") {
  const std::string url = GENERATE(values<std::string>({
      "https://example.com/annual%20report?r=a%3D1%26b%3D2",
      "https://example.com/?sig=ab%2Bcd%3D&q=red+shoes",
      "https://example.com/list?f[size]=m&id[]=4&id[]=9",
      "https://example.com/editor?v=2#doc/7?mode=read",
      "https://example.com/100%?a=%zz&b=%e9&c={x|y}^`\"<>#one#two",
      "https://example.com/a/../b//./c?",
      "https://example.com",
      "HTTP://Example.COM.:80/aB",
      "https://user:p%40ss@example.com/",
      "https://example.com\\a\\b?c\\d",
      "https:\\\\example.com/",
      "https:///example.com/",
      "https://r3---sn_a.-x-.example/",
      "https://xn--bcher-kva.example/",
      "https://xn--ls8h.example/",
      "https://b%C3%BCcher.example/",
      "http://intranet/wiki",
      "http://0x7f.1:0/",
      "http://[2001:DB8:0::1]:65535/",
      "mailto:help@example.com?subject=Order%2042",
      "MAILTO:?subject=Hello",
      "tel:+15555550100",
      "tel:911",
  }));
  const Destination destination = Accepted(url);
  CHECK(destination.url == url);
  CHECK(destination.encoded.empty());
}

TEST_CASE("The location differs from the stored URL only where it must", "[destination]") {
  const auto [url, location] = GENERATE(table<std::string, std::string>({
      {"https://bücher.example/größe", "https://xn--bcher-kva.example/gr%C3%B6%C3%9Fe"},
      {"https://Example.com/a b%20c?d e#f g", "https://Example.com/a%20b%20c?d%20e#f%20g"},
      {"https://example.com/?q=🎈#é", "https://example.com/?q=%F0%9F%8E%88#%C3%A9"},
      {"https://jö:a b@BÜCHER.example.:08/", "https://j%C3%B6:a%20b@xn--bcher-kva.example.:08/"},
      {"https://bu\u0308cher.example", "https://xn--bcher-kva.example"},
      {"https://faß.example/", "https://xn--fa-hia.example/"},
      {"https://i❤️.example/", "https://xn--i-7iq.example/"},
      {"https://💩.faß.example/", "https://xn--ls8h.xn--fa-hia.example/"},
      {"https://r3---sn.bücher.example/", "https://r3---sn.xn--bcher-kva.example/"},
      {"https://ｅｘａｍｐｌｅ。com/", "https://example.com/"},
      {"http://１２７.０.０.１/", "http://127.0.0.1/"},
      {"https:/example.com/x", "https://example.com/x"},
      {"https:\\example.com/x", "https://example.com/x"},
      {"http:example.com", "http://example.com"},
      {"mailto:zoë@example.com?subject=a b", "mailto:zo%C3%AB@example.com?subject=a%20b"},
  }));
  const Destination destination = Accepted(url);
  CHECK(destination.url == url);
  CHECK(destination.location() == location);
}

TEST_CASE("White space around a URL is dropped", "[destination]") {
  const Destination destination =
      Accepted(GENERATE(" https://example.com/a b\n"s, "\t\r\nhttps://example.com/a b \r\n"s,
                        "\x01https://example.com/a b\0"s));
  CHECK(destination.url == "https://example.com/a b");
  CHECK(destination.location() == "https://example.com/a%20b");
}

TEST_CASE("A host without a scheme gets https", "[destination]") {
  const std::string input = GENERATE(values<std::string>(
      {"example.com/page", "example.com", "example.com:8080/x", "example.com:8080?x", "localhost",
       "localhost:3000", "192.0.2.1:8080/x", "[::1]:3000", "bücher.example/a b", "例え。テスト",
       "example.com/@ann", "example.com?next=http://example.org/", "http.example.com/a:b"}));
  CHECK(Accepted(input).url == "https://" + input);
  CHECK(Accepted("//" + input).url == "https://" + input);
}

TEST_CASE("Text that is no URL is refused", "[destination]") {
  CheckRefused("empty", {"", " \r\n"});
  CheckRefused("is not a URL",
               {"hello", "hello world", "hello.", "see example.com", "example.com is down", "/path",
                "/example.com", "///example.com", "\\\\example.com", "./a.html", "../a", "?q=1",
                "#top", "42", "3.14", "help@example.com", "https//example.com", "://example.com"});
  CheckRefused("nothing after its scheme", {"mailto:", "tel: "});
}

TEST_CASE("Unsafe schemes are refused, even when listed", "[destination]") {
  CheckRefused("unsafe",
               {"javascript:alert(1)", "JaVaScRiPt:alert(1)", " \x01javascript:alert(1)",
                "javascript://example.com/%0Aalert(1)", "javascript:80", "vbscript:x",
                "data:text/html,x", "file:///notes.txt", "blob:https://example.com/1",
                "about:blank", "view-source:https://example.com/"},
               {"javascript", "data"});
}

TEST_CASE("An app scheme works once it is listed", "[destination]") {
  const std::vector<std::string> apps = {"sms", "slack", "com.example.app"};
  const std::vector<std::string> urls = {"sms:12345", "Slack://open?team=T1", "slack://",
                                         "slack:///a:b", "com.example.app:/done"};
  CheckRefused("listed app scheme", urls);
  for (const std::string& url : urls) CHECK(Accepted(url, apps).location() == url);
  CHECK(Accepted("slack://open/é", apps).location() == "slack://open/%C3%A9");

  CheckRefused("listed app scheme", {"ftp://example.com/", "htps://example.com", "C:\\a.txt"},
               apps);
  CheckRefused("port", {"slack://a:b"}, apps);
  CheckRefused("host", {"slack://a|b", "slack://a\\b", "slack://:1", "slack://[x]"}, apps);
}

TEST_CASE("Only a safe, bare, lower-case scheme can be listed", "[destination]") {
  for (const char* scheme : {"sms", "web+app", "com.example.app", "ms-word", "s3"}) {
    CAPTURE(scheme);
    CHECK(CheckAppScheme(scheme).ok());
  }
  for (const char* scheme :
       {"javascript", "DATA", "file", "", "Sms", "sms:", "a://", "3d", "a b"}) {
    CAPTURE(scheme);
    CHECK(absl::IsFailedPrecondition(CheckAppScheme(scheme)));
  }
}

TEST_CASE("Control characters and bad UTF-8 are refused", "[destination]") {
  CheckRefused("line break", {"https://example.com/a\nb", "https://example.com/\r\nSet-Cookie: a=b",
                              "mailto:a@example.com\rb", "java\nscript:alert(1)"});
  CheckRefused("tab", {"https://example.com/\tTitle", "java\tscript:alert(1)"});
  CheckRefused("control character",
               {"https://example.com\0.example.org/"s, "https://example.com/\x1B[0m", "tel:1\x7F"});
  CheckRefused("UTF-8", {"https://example.com/caf\xE9", "https://\xFF.example/",
                         "https://example.com/\xC0\xAF", "https://example.com/\xED\xA0\x80"});
}

TEST_CASE("A host or port that a browser cannot open is refused", "[destination]") {
  CheckRefused("host is missing", {"https:", "https://", "https://?q", "http://a@/", "http://:80"});
  CheckRefused("not allowed there", {"https://exa mple.com/", "https://a<b.example", "https://a%",
                                     "https://a%2Fb.example", "https://a%00b", "https://a／b.com"});
  CheckRefused("empty part", {"https://example..com/", "https://.example.com/", "https://./"});
  CheckRefused("too long", {"https://" + std::string(64, 'a') + ".example/"});
  CheckRefused("international",
               {"https://xn--a.example/", "https://xn--abc-.example/", "https://a\u200Db.example/",
                "https://%FF.example/", "https://ü%00.example/", "https://STRAẞE.example/"});
  CheckRefused("IP address",
               {"http://256.0.0.1/", "http://1.2.3.4.5/", "http://1.2.65536/", "http://4294967296/",
                "http://08.0.0.1/", "http://example.1/", "http://[::1/", "http://[::1]x/",
                "http://[1::2::3]/", "http://[]/", "http://[fe80::1%25eth0]/"});
  CheckRefused("port", {"https://example.com:65536/", "https://example.com:-1/", "http://a:1:2/",
                        "https://example.com:http/", "http://a:８０/", "example.com:99999"});
}

TEST_CASE("A long URL is kept whole or refused, never cut", "[destination]") {
  const auto padded = [](std::string start, size_t size) {
    start.resize(size, 'a');
    return start;
  };
  for (const size_t size : {size_t{20'000}, kMaxUrlBytes}) {
    const std::string url = padded("https://example.com/", size);
    CHECK(Accepted(" " + url + "\n").location() == url);
  }
  CheckRefused(
      "limit is 32768",
      {padded("https://example.com/", kMaxUrlBytes + 1), padded("example.com/", kMaxUrlBytes),
       padded("https://example.com/é", kMaxUrlBytes), padded("mailto:é", kMaxUrlBytes)});
}

TEST_CASE("A web address is what a browser would request", "[destination]") {
  constexpr std::nullopt_t kDefault = std::nullopt;
  const auto [url, host, port, path] =
      GENERATE_COPY(table<std::string, std::string, std::optional<uint16_t>, std::string>({
          {"https://s.example", "s.example", kDefault, "/"},
          {"HTTPS://S.Example.:0443/aB?c/../d#e", "s.example", kDefault, "/aB"},
          {"http://s.example:443#/a?b", "s.example", 443, "/"},
          {"http://s.example:/a%2Fb%20", "s.example", kDefault, "/a%2Fb%20"},
          {"https://a.example@b@%73.example/", "s.example", kDefault, "/"},
          {"https://s.example\\@a.example/", "s.example", kDefault, "/@a.example/"},
          {"https:s.example/a/./b/%2E%2e/../../c", "s.example", kDefault, "/c"},
          {"https://s.example/a//b\\..", "s.example", kDefault, "/a//"},
          {"https://s.example/.../.a/%2e", "s.example", kDefault, "/.../.a/"},
          {"bücher.example/é", "xn--bcher-kva.example", kDefault, "/%C3%A9"},
          {"http://0x7F.1./", "127.0.0.1", kDefault, "/"},
          {"http://0177.0.0.01/", "127.0.0.1", kDefault, "/"},
          {"http://2130706433:8080/", "127.0.0.1", 8080, "/"},
          {"http://[2001:DB8:0:0:0:0:0:1]:80/", "[2001:db8::1]", kDefault, "/"},
          {"http://[::ffff:192.0.2.1]/", "[::ffff:c000:201]", kDefault, "/"},
      }));
  CAPTURE(url);
  const std::optional<WebAddress> address = WebAddressOf(Accepted(url).location());
  REQUIRE(address);
  CHECK(address->host == host);
  CHECK(address->port == port);
  CHECK(address->path == path);
}

TEST_CASE("Other schemes have no web address", "[destination]") {
  CHECK_FALSE(
      WebAddressOf(GENERATE("mailto:a@example.com", "slack://s.example/a", "httpsx://a", "")));
}

TEST_CASE("The invariants hold for random mixes of URL pieces", "[destination]") {
  const std::vector<std::string_view> starts = Split("https:// HTTP: http:/ app:// tel: // ", ' ');
  const std::vector<std::string_view> pieces = Split(
      "example.com,a,B,.,..,/,/,\\,:,:80,@,?,#,%,%2e,%41, "
      ",\t,[::1],0x7f,1,xn--,-,ü,ß,。,／,🎈,\xFF",
      ',');
  std::mt19937 random(1);
  int accepted = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string input(starts[random() % starts.size()]);
    for (size_t n = random() % 8; n > 0; --n) input += pieces[random() % pieces.size()];
    const std::string_view broken = BrokenInvariant(input);
    INFO(Printable(input) << " breaks: " << broken);
    REQUIRE(broken.empty());
    if (ParseDestination(input).ok()) ++accepted;
  }
  CHECK(accepted > 2'000);  // Or the loop would prove little.
}

}  // namespace
}  // namespace terse::links
