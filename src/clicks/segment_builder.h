// From visits to segments. This is where addresses and user agents are forgotten.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "clicks/segment.h"
#include "terse/base/random.h"
#include "terse/clicks/recorder.h"
#include "terse/visitors/agent.h"
#include "terse/visitors/countries.h"

namespace terse::clicks {

// For one thread at a time.
class SegmentBuilder {
 public:
  // Every node of an installation has the same `visitor_key`, so that their sketches merge. It is
  // not read before the first visit, and must outlive the builder.
  SegmentBuilder(std::string region, const HashKey& visitor_key);

  // Until then, countries are unknown.
  void UseCountries(std::unique_ptr<visitors::Countries> countries);

  // `visit` is as Recorder::Drain gives it.
  void Add(const Visit& visit);
  // One segment for each quarter that was visited since the last call.
  std::vector<Segment> Finish();

 private:
  struct KnownAgent {
    uint64_t hash = 0;
    visitors::Agent agent;
  };

  void EnterQuarter(Quarter quarter);
  visitors::Agent AgentOf(std::string_view user_agent, uint64_t hash);
  NameId ReferrerOf(std::string_view host);

  const std::string region_;
  const HashKey& visitor_key_;
  uint64_t agent_seed_ = 0;
  std::unique_ptr<visitors::Countries> countries_;
  std::optional<visitors::AgentClassifier> classifier_;  // Made at the first visit.
  std::vector<KnownAgent> known_agents_;

  std::map<Quarter, std::vector<Click>> clicks_;
  Quarter quarter_;
  std::vector<Click>* clicks_of_quarter_ = nullptr;
  HashKey key_of_day_{};
  absl::flat_hash_map<std::string, NameId> referrers_;  // By the host as it was written.
  std::vector<std::string> hosts_;
};

}  // namespace terse::clicks
