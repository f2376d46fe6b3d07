#include "clicks/segment_builder.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "terse/visitors/origin.h"

namespace terse::clicks {
namespace {

constexpr size_t kKnownAgents = 1 << 15;
constexpr size_t kHostsPerSegment = 10'000;

std::string_view BytesOf(const HashKey& key) {
  return {reinterpret_cast<const char*>(key.data()), key.size()};
}

HashKey KeyOfDay(const HashKey& visitor_key, Day day) {
  const std::string digest =
      Digest(Fixed64(day.time_since_epoch().count()).append(BytesOf(visitor_key)));
  HashKey key{};
  std::copy_n(digest.begin(), key.size(), key.begin());
  return key;
}

uint64_t HashVisitor(const HashKey& key_of_day, const IpAddress& address, uint64_t agent_hash) {
  std::array<char, sizeof address + sizeof agent_hash> both{};
  std::memcpy(both.data(), &address, sizeof address);
  std::memcpy(both.data() + sizeof address, &agent_hash, sizeof agent_hash);
  return KeyedHash(key_of_day, {both.data(), both.size()});
}

}  // namespace

SegmentBuilder::SegmentBuilder(std::string region, const HashKey& visitor_key)
    : region_(std::move(region)), visitor_key_(visitor_key) {}

void SegmentBuilder::UseCountries(std::unique_ptr<visitors::Countries> countries) {
  countries_ = std::move(countries);
}

void SegmentBuilder::Add(const Visit& visit) {
  const auto quarter = std::chrono::floor<Quarters>(visit.time);
  if (clicks_of_quarter_ == nullptr || quarter != quarter_) EnterQuarter(quarter);
  const std::string_view text = visit.user_agent;
  const uint64_t agent_hash = XXH3_64bits_withSeed(text.data(), text.size(), agent_seed_);
  const visitors::Agent agent = AgentOf(text, agent_hash);
  const bool bot = agent.bot || visit.automatic;
  clicks_of_quarter_->push_back({
      .link = visit.link,
      .millisecond = static_cast<uint32_t>((visit.time - quarter).count()),
      .country = countries_ ? countries_->Find(visit.address) : visitors::Country(),
      .visitor = bot ? 0 : Sketch::RegisterOf(HashVisitor(key_of_day_, visit.address, agent_hash)),
      .referrer = ReferrerOf(visit.referer),
      .region = kFirstFreeName,  // The segment's own.
      .bot = bot,
      .device = agent.device,
      .browser = agent.browser,
      .system = agent.system,
  });
}

void SegmentBuilder::EnterQuarter(Quarter quarter) {
  quarter_ = quarter;
  clicks_of_quarter_ = &clicks_[quarter];
  key_of_day_ = KeyOfDay(visitor_key_, DayOf(quarter));
  agent_seed_ = KeyedHash(visitor_key_, "agents");
}

visitors::Agent SegmentBuilder::AgentOf(std::string_view user_agent, uint64_t hash) {
  if (!classifier_) {
    classifier_.emplace();
    known_agents_.resize(kKnownAgents);
  }
  // A hash has two places, so that two common agents do not keep displacing each other.
  KnownAgent* const places = &known_agents_[2 * (hash % (kKnownAgents / 2))];
  if (places[1].hash == hash) return places[1].agent;
  if (places[0].hash != hash) {
    places[1] = std::exchange(places[0], {hash, classifier_->Classify(user_agent)});
  }
  return places[0].agent;
}

NameId SegmentBuilder::ReferrerOf(std::string_view host) {
  if (host.empty()) return kDirectName;
  if (const auto known = referrers_.find(ToAbsl(host)); known != referrers_.end()) {
    return known->second;
  }
  if (referrers_.size() >= kHostsPerSegment) return kOtherName;
  NameId id = kUnknownName;
  if (std::optional<std::string> canonical = visitors::CanonicalHost(host)) {
    id = kFirstFreeName + hosts_.size();
    hosts_.push_back(*std::move(canonical));
  }
  referrers_.emplace(host, id);
  return id;
}

std::vector<Segment> SegmentBuilder::Finish() {
  std::vector<Segment> segments;
  for (const auto& [quarter, clicks] : clicks_) {
    const std::span<const Click> all = clicks;
    segments.push_back({quarter, region_, hosts_, GroupByLink({&all, 1})});
  }
  clicks_.clear();
  clicks_of_quarter_ = nullptr;
  referrers_.erase(referrers_.begin(), referrers_.end());  // Keeps the table.
  hosts_.clear();
  return segments;
}

}  // namespace terse::clicks
