// Aliases, generated codes, and which link a name leads to.
#include "terse/links/name.h"

#include <random>
#include <set>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "links/code_generator.h"
#include "name_invariants.h"
#include "support/store_links.h"

namespace terse::links {
namespace {

using Catch::Contains;
using testing::LinkRig;
using testing::Must;

constexpr const char* kUrl = "https://example.com/";
constexpr const char* kOtherUrl = "https://example.com/other";

TEST_CASE("Every spelling of an alias finds it, and none can be taken", "[links][name]") {
  const auto [alias, spelling] = GENERATE(table<std::string, std::string>({
      {"Menu", "mENU"},
      {"docs/Start", "DOCS/start"},
      {"Straße", "STRASSE"},
      {"Caf\u00e9", "cafe\u0301"},
      {"ΟΔΟΣ", "οδος"},
      {"메뉴", "\u1106\u1166\u1102\u1172"},
      {"\u2764\ufe0f", "\u2764"},
      {"🎈", "🎈"},
  }));
  CAPTURE(alias, spelling);
  LinkRig rig;
  CHECK(Must(rig.Create(LinkRig::To(kUrl, alias))).name == alias);
  CHECK(rig.Visit(NameVisited(alias)) == kUrl);
  CHECK(rig.Visit(NameVisited(spelling, "/.")) == kUrl);
  CHECK(absl::IsAlreadyExists(rig.Create(LinkRig::To(kOtherUrl, spelling)).status()));
}

TEST_CASE("An alias that a visit could not reach is refused with the reason", "[links][name]") {
  const auto [cause, aliases] = GENERATE(table<std::string, std::vector<std::string>>({
      {"1 to 100 characters", {"", std::string(101, 'a')}},
      {"UTF-8", {"\xff", "a\xc3", "\xed\xa0\x80"}},
      {"may not contain", {"a b", "a?b", "a#b", "a%20b", "a\\b", "a\nb", "a\u202eb", "a\u00a0b"}},
      {"may not end in", {"a.", "a/", "a)", "a+", "a。", "a.\u200d"}},
      {"reserved", {"api", "API/v1", "robots.txt", "-/x", "health\u200dz", ".well-known/x"}},
      {"segment", {"/a", "a//b", "a/./b", "../a"}},
      {"no visible character", {"\u200d", "\ufe0f"}},
  }));
  for (const std::string& alias : aliases) {
    CAPTURE(alias);
    CHECK_THAT(CheckAlias(alias).status().ToString(), Contains(cause));
  }
}

TEST_CASE("Any alias that is accepted can be visited", "[links][name]") {
  const std::vector<std::string_view> pieces = Split(
      "a Z 7 api - . .. / + = ; ' ) * ~ @ % %2e ? ß İ ſ é \u0301 \u0323 \u0338 \u037e \u200d "
      "\ufe0f 메 \u1106 \u1166 \u11a8 🎈 。 … ．\u212a \ufb03 \u0958",
      ' ');
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 10'000; ++round) {
    std::string alias;
    for (size_t i = random() % 5; i < 5; ++i) alias += pieces[random() % pieces.size()];
    CAPTURE(alias);
    REQUIRE(std::string(BrokenNameInvariant(alias)).empty());
    accepted += CheckAlias(alias).ok() ? 1 : 0;
  }
  CHECK(accepted > 3'000);
}

TEST_CASE("A name that is too long or not UTF-8 leads nowhere", "[links][name]") {
  LinkRig rig;
  const std::string longest(kMaxAliasCharacters, 'a');
  Must(rig.Create(LinkRig::To(kUrl, longest)));
  CHECK(rig.Visit(longest) == kUrl);
  for (const std::string& name : {longest + 'a', longest + '\xff', std::string(9'000, 'a') + "é"}) {
    CHECK(rig.Visit(name).empty());
  }
}

std::vector<Link> CreateCodes(LinkRig& rig, size_t count, std::optional<uint64_t> length = {}) {
  NewLink link = LinkRig::To(kUrl);
  link.length = length;
  return rig.CreateAll(std::vector(count, link));
}

std::string SwapCase(std::string text) {
  for (char& c : text) c = static_cast<char>(c >= 'A' ? c ^ 0x20 : c);
  return text;
}

TEST_CASE("Codes have a digit and both cases, and lie in the node's slot", "[links][code]") {
  LinkRig rig;
  rig.storage.options.slot = GENERATE(0, 15);
  rig.Restart();
  std::set<std::string> codes;
  std::set<char> characters;
  for (const Link& link : CreateCodes(rig, 500)) {
    const std::string& code = *codes.insert(link.name).first;
    CAPTURE(code);
    REQUIRE(code.size() == 7);
    for (const std::string_view kind :
         {kBase62.substr(0, 10), kBase62.substr(10, 26), kBase62.substr(36)}) {
      REQUIRE(code.find_first_of(kind) != std::string::npos);
    }
    REQUIRE(SlotOf(LinkRig::kSlotKey, code) == rig.storage.options.slot);
    characters.insert(code.begin(), code.end());
  }
  CHECK(codes.size() == 500);
  CHECK(std::string(characters.begin(), characters.end()) == kBase62);

  std::set<int> private_slots;
  for (const Link& link : CreateCodes(rig, 300, kPrivateCodeLength)) {
    private_slots.insert(SlotOf(LinkRig::kSlotKey, link.name));
  }
  CHECK(private_slots.size() == store::kSlots);
}

TEST_CASE("Codes grow before a guess becomes too likely to hit", "[links][code]") {
  CHECK(CodesOfLength(2) == 0);
  CHECK(CodesOfLength(3) == 6 * 10 * 26 * 26);
  LinkRig rig;
  rig.options.code_length = 4;
  rig.options.guess_odds = static_cast<uint64_t>(CodesOfLength(4) / 10.5);
  rig.Restart();
  for (const Link& link : CreateCodes(rig, 10)) {
    CHECK(link.name.size() == 4);
    Must(rig.Delete(link.name));  // A tombstone keeps its code.
  }
  rig.Restart();
  CHECK(CreateCodes(rig, 1).at(0).name.size() == 5);
  CHECK(CreateCodes(rig, 1, 4).at(0).name.size() == 5);
}

TEST_CASE("A code is never a name that is or was in use", "[links][code]") {
  LinkRig rig;
  const auto first_draw = [&rig] {
    testing::RepeatableEntropy same;
    CodeGenerator codes(same, LinkRig::kSlotKey, /*slot=*/0, /*guess_odds=*/1'000);
    return Must(rig.storage.store().Read([&](store::Reader& r) { return codes.Generate(r, 7); }));
  };
  const std::string code = first_draw();
  REQUIRE(first_draw() == code);
  Must(rig.Create(LinkRig::To(kUrl, GENERATE(true, false) ? code : SwapCase(code))));
  CHECK(first_draw() != code);
  Must(rig.Delete(code));
  CHECK(first_draw() != code);
}

TEST_CASE("A code is case-sensitive, and wins over an alias even when dead", "[links][code]") {
  LinkRig rig;
  const std::string code = Must(rig.Create(LinkRig::To(kUrl))).name;
  CHECK(rig.Visit(SwapCase(code)).empty());
  CHECK(absl::IsAlreadyExists(rig.Create(LinkRig::To(kOtherUrl, code)).status()));

  Must(rig.Create(LinkRig::To(kOtherUrl, SwapCase(code))));
  CHECK(rig.Visit(code) == kUrl);
  CHECK(rig.Visit(Folded(code)) == kOtherUrl);
  Must(rig.Delete(code));
  CHECK(rig.Visit(code).empty());
  CHECK(rig.Visit(Folded(code)) == kOtherUrl);
}

TEST_CASE("A deleted name comes back as a new link of the next generation", "[links][name]") {
  LinkRig rig;
  LinkId previous = 0;
  for (uint32_t generation = 0; const std::string alias : {"sale", "SALE", "sale"}) {
    const Link link = Must(rig.Create(LinkRig::To(kUrl + alias, alias)));
    CHECK(link.generation == generation++);
    CHECK(link.id > std::exchange(previous, link.id));
    CHECK(rig.Visit("sale") == kUrl + alias);
    Must(rig.Delete("Sale"));
    CHECK(rig.Visit("sale").empty());
    CHECK(absl::IsNotFound(rig.Delete(alias)));
    CHECK(absl::IsNotFound(rig.Repoint(alias, kUrl).status()));
  }
}

TEST_CASE("Links may lead to one another, but not in a circle", "[links][loop]") {
  LinkRig rig;
  for (const char* itself : {"https://s.example/a", "http://S.EXAMPLE./A/?q#f",
                             "s.example/x/../%61.", "https://s.example:443/a"}) {
    CAPTURE(itself);
    CHECK_THAT(rig.Create(LinkRig::To(itself, "a")).status().ToString(), Contains("loop"));
  }
  Must(rig.Create(LinkRig::To("https://s.example:8443/a", "a")));
  Must(rig.Repoint("a", "https://s.example/c"));
  Must(rig.Create(LinkRig::To("https://s.example/A", "b")));
  CHECK_THAT(rig.Create(LinkRig::To("https://s.example/b", "C")).status().ToString(),
             Contains("loop"));
  CHECK_THAT(rig.Repoint("a", "https://s.example/b").status().ToString(), Contains("loop"));
  CHECK(rig.Visit("a") == "https://s.example/c");
  Must(rig.Delete("b"));
  CHECK(rig.Repoint("a", "https://s.example/b").ok());
}

TEST_CASE("A chain of short links has a limit", "[links][loop]") {
  LinkRig rig;
  const auto extend = [&rig](int n) {
    return rig.Create(LinkRig::To(StrFormat("https://s.example/%d", n - 1), std::to_string(n)));
  };
  Must(rig.Create(LinkRig::To(kUrl, "0")));
  for (int n = 1; n <= 10; ++n) Must(extend(n));
  CHECK_THAT(extend(11).status().ToString(), Contains("more than 10 other short links"));
}

}  // namespace
}  // namespace terse::links
