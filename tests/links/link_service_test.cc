#include "terse/links/link_service.h"

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "links/stored_link.h"
#include "support/store_links.h"
#include "terse/links/name.h"

namespace terse::links {
namespace {

using namespace std::chrono_literals;
using testing::LinkRig;
using testing::Must;
using testing::Pending;
using Lines = std::vector<std::string>;

constexpr const char* kUrl = "https://example.com/";

std::string Describe(const Link& link) {
  const Content& content = link.content;
  std::string text = StrFormat("%d %s %s '%s' %d %d", link.id, link.name, content.destination.url,
                               content.title, content.cache_seconds.value_or(-1),
                               UnixMillis(content.window.expires_at.value_or(Time())));
  for (const std::string& tag : content.tags) text += " #" + tag;
  return text;
}

Lines Describe(const std::vector<Link>& links) {
  Lines lines(links.size());
  std::ranges::transform(links, lines.begin(), [](const Link& link) { return Describe(link); });
  return lines;
}

// Makes random changes both to a rig and to a plain list of what it should then hold.
class Model {
 public:
  Model(LinkRig& rig, int seed) : rig_(rig), random_(seed) {}

  void Step() {
    const std::string name = random_() % 4 == 0 && !links_.empty()
                                 ? links_[random_() % links_.size()].name
                                 : StrFormat("%c%d", "nN"[random_() % 2], random_() % 8);
    const auto link =
        std::ranges::find(links_, Folded(name), [](auto& l) { return Folded(l.name); });
    const auto action = random_() % 6;
    CAPTURE(name, action);
    if (action == 0) {
      Create(std::nullopt, /*taken=*/false);
    } else if (action <= 2) {
      Create(name, link != links_.end());
    } else if (link == links_.end()) {
      REQUIRE(absl::IsNotFound(rig_.Delete(name)));
    } else if (action == 3) {
      Must(rig_.Delete(name));
      links_.erase(link);
    } else {
      const Link edited = Must(rig_.Edit(name, Change(link->content)));
      REQUIRE(Describe(edited) == Describe(*link));
    }
    names_.push_back(name);
    REQUIRE(rig_.Visit(name) == LocationOf(name));
  }

  void Check(LinkRig& rig) {
    REQUIRE(Must(rig.service().Count()) == links_.size());
    REQUIRE(Describe(rig.List(std::nullopt, 1 + (random_() % 7))) == Describe(links_));
    for (const char* tag : {"a", "AB", "é"}) {
      std::vector<Link> tagged = links_;
      std::erase_if(tagged, [tag](const Link& link) {
        return std::ranges::count(link.content.tags, Folded(tag), Folded) == 0;
      });
      REQUIRE(Describe(rig.List(tag, 1 + (random_() % 7))) == Describe(tagged));
    }
    for (const std::string& name : names_) REQUIRE(rig.Visit(name) == LocationOf(name));
  }

 private:
  std::string LocationOf(const std::string& name) const {
    for (const Link& link : links_) {
      if (Folded(link.name) == Folded(name)) return link.content.destination.url;
    }
    return {};
  }

  // Changes some fields of `content`, and returns the patch that does the same.
  ContentPatch Change(Content& content) {
    ContentPatch patch;
    const auto maybe = [this] { return random_() % 2 == 0; };
    if (content.destination.url.empty() || maybe()) {
      patch.url = content.destination.url = kUrl + std::to_string(random_() % 100);
    }
    if (maybe()) patch.title = content.title = maybe() ? "" : "Party 🎈";
    if (maybe()) {
      content.cache_seconds = maybe() ? std::nullopt : std::optional<uint32_t>(random_() % 2);
      patch.cache_seconds.emplace(content.cache_seconds);
    }
    if (maybe()) {
      content.window.expires_at = maybe() ? std::nullopt : std::optional(FromUnixMillis(random_()));
      patch.expires_at.emplace(content.window.expires_at);
    }
    if (maybe()) {
      content.tags = {"A", "ab", "É"};
      std::erase_if(content.tags, [&](const std::string&) { return maybe(); });
      patch.tags = content.tags;
    }
    return patch;
  }

  void Create(const std::optional<std::string>& alias, bool taken) {
    Link link;
    NewLink request;
    request.content = Change(link.content);
    request.alias = alias;
    const StatusOr<Link> created = rig_.Create(request);
    REQUIRE(absl::IsAlreadyExists(created.status()) == taken);
    if (taken) return;
    link.id = Must(created).id;
    link.name = alias.value_or(created->name);
    links_.insert(links_.begin(), link);
  }

  LinkRig& rig_;
  std::mt19937 random_;
  std::vector<Link> links_;  // Newest first.
  std::vector<std::string> names_;
};

void ApplyAll(LinkRig& rig, const std::vector<store::Change>& changes) {
  Must(rig.storage.store().WriteAndWait([&](store::Transaction& transaction) {
    for (const auto& [kind, key, record] : changes) transaction.Apply(kind, key, record);
    return OkStatus();
  }));
}

TEST_CASE("Lists and visits follow a naive model through changes and restarts", "[links]") {
  LinkRig rig;
  Model model(rig, GENERATE(1, 2, 3));
  for (int step = 1; step <= 300; ++step) {
    CAPTURE(step);
    model.Step();
    if (step % 100 == 50) rig.Restart();
    if (step % 150 == 0) Must(rig.storage.store().Compact());
    if (step % 25 == 0) model.Check(rig);
  }
}

TEST_CASE("The same records in any order give the same links", "[links]") {
  const int seed = GENERATE(1, 2, 3);
  LinkRig origin;
  Model model(origin, seed);
  for (int step = 0; step < 200; ++step) model.Step();
  std::vector<store::Change> changes;
  for (const store::LogEntry& entry : origin.storage.ReadLog()) {
    changes.insert(changes.end(), entry.changes.begin(), entry.changes.end());
  }

  LinkRig copy;
  std::mt19937 random(seed);
  for (int pass = 0; pass < 2; ++pass) {
    std::ranges::shuffle(changes, random);
    if (seed == 1) ApplyAll(copy, changes);
    for (const store::Change& change : changes) ApplyAll(copy, {change});
    model.Check(copy);
  }
}

TEST_CASE("Of two links that were given one name, the earlier has it", "[links]") {
  std::vector<store::Change> changes;
  for (const LinkId id : {1, 2}) {
    Link link;
    link.name = "twice";
    link.chosen = true;
    link.content.destination.url = kUrl + std::to_string(id);
    changes.push_back({store::Kind::kLink, KeyOf(id), EncodeLink(link)});
  }
  if (GENERATE(false, true)) std::ranges::reverse(changes);
  LinkRig rig;
  ApplyAll(rig, changes);
  CHECK(rig.Visit("twice") == "https://example.com/1");
  CHECK(rig.Visit("TWICE") == "https://example.com/1");
}

CreateRequest Request(NewLink link, std::string idempotency_key = {}) {
  CreateRequest request;
  request.links.emplace_back(std::move(link));
  request.ack = store::Ack::kMemory;
  request.idempotency_key = std::move(idempotency_key);
  return request;
}

TEST_CASE("Simultaneous creates of one thing make one link", "[links][concurrent]") {
  CreateRequest request = Request(LinkRig::To(kUrl));
  int successes = 20;
  SECTION("alias") {
    request.links[0]->alias = "one";
    successes = 1;
  }
  SECTION("reuse") { request.links[0]->reuse = true; }
  SECTION("idempotency key") { request.idempotency_key = "once"; }

  LinkRig rig;
  std::vector<Pending<StatusOr<Outcomes>>> answers(20);
  {
    std::vector<std::jthread> threads;
    threads.reserve(answers.size());
    for (auto& answer : answers) threads.emplace_back([&] { answer = rig.StartCreate(request); });
  }
  std::map<std::string, int> names;
  for (auto& answer : answers) {
    const StatusOr<Created> outcome = Must(answer.Await()).at(0);
    if (outcome.ok()) ++names[outcome->link.name];
  }
  REQUIRE(rig.List().size() == 1);
  CHECK(names == std::map<std::string, int>{{rig.List()[0].name, successes}});
}

TEST_CASE("An alias is not granted before it is durable, even with ack=memory", "[links]") {
  LinkRig rig;
  testing::Hold hold = rig.storage.disk.HoldSyncs();
  auto alias = rig.StartCreate(Request(LinkRig::To(kUrl, "mine")));
  const Link code = Must(rig.Create(LinkRig::To(kUrl), store::Ack::kMemory));
  CHECK(rig.Visit(code.name) == kUrl);
  CHECK_FALSE(rig.service().IsDurable(code));
  CHECK_FALSE(alias.ready());
  hold.Release();
  CHECK(rig.service().IsDurable(Must(Must(alias.Await()).at(0)).link));
}

TEST_CASE("An idempotency key holds for a day, across restarts, for one request", "[links]") {
  LinkRig rig;
  const auto create = [&rig](const char* url) {
    return rig.StartCreate(Request(LinkRig::To(url), "key")).Await();
  };
  const Link first = Must(Must(create(kUrl)).at(0)).link;
  rig.storage.clock.Advance(24h - 1ms);
  rig.Restart();
  CHECK(Describe(Must(Must(create(kUrl)).at(0)).link) == Describe(first));
  CHECK(absl::IsFailedPrecondition(create("https://example.com/other").status()));
  rig.storage.clock.Advance(1ms);
  const Link second = Must(Must(create(kUrl)).at(0)).link;
  CHECK(second.id != first.id);
  CHECK(Must(Must(create(kUrl)).at(0)).link.id == second.id);
}

TEST_CASE("Reuse follows edits and deletes, and keeps private codes apart", "[links]") {
  LinkRig rig;
  const auto reuse = [&rig](const std::string& path, std::optional<uint64_t> length = {}) {
    NewLink link = LinkRig::To(kUrl + path);
    link.reuse = true;
    link.length = length;
    return Must(rig.Create(link)).name;
  };
  const std::string secret = reuse("aB", 20);
  const std::string code = reuse("aB");
  CHECK(code != secret);
  CHECK(reuse("aB") == code);
  CHECK(reuse("aB", 20) == secret);
  CHECK(reuse("Ab") != code);
  Must(rig.Repoint(code, "https://example.com/edited"));
  CHECK(reuse("aB") != code);
  CHECK(reuse("edited") == code);
  Must(rig.Delete(code));
  CHECK(reuse("edited") != code);
}

TEST_CASE("A change that names an old version is refused", "[links]") {
  LinkRig rig;
  const Link created = Must(rig.Create(LinkRig::To(kUrl, "a")));
  CHECK(Must(rig.Repoint("a", kUrl)).version == created.version);
  const Link edited = Must(rig.Repoint("a", "https://example.com/edited"));
  const auto remove = [&rig](store::Stamp version) {
    Pending<Status> deleted;
    rig.service().Delete({"a", std::vector{version}}, deleted.Callback());
    return deleted.Await();
  };
  CHECK(absl::IsAborted(remove(created.version)));
  CHECK(remove(edited.version).ok());
}

TEST_CASE("After a delete, only the log holds anything of a link's content", "[links]") {
  LinkRig rig;
  NewLink link = LinkRig::To("https://example.com/secret");
  link.content.title = link.content.description = "secret";
  link.content.tags.emplace(1, "secret");
  const auto traces = [&rig] {
    int count = 0;
    const auto search = [&count](std::string_view key, std::string_view value) {
      count += StrFormat("%s%s", key, value).find("secret") == std::string::npos ? 0 : 1;
      return true;
    };
    for (size_t number = 0; number < store::kTableCount; ++number) {
      const auto table = static_cast<store::Table>(number);
      if (table == store::Table::kLog) continue;
      Must(rig.storage.store().Read([&](store::Reader& r) { r.Scan(table, "", "", search); }));
    }
    return count;
  };
  const Outcomes created = Must(rig.StartCreate(Request(link, "key")).Await());
  CHECK(traces() > 0);
  Must(rig.Delete(Must(created.at(0)).link.name));
  CHECK(traces() == 0);
}

}  // namespace
}  // namespace terse::links
