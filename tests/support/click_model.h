// What a ClickService should answer, worked out from a plain list of clicks.
#pragma once

#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "support/click_rig.h"

namespace terse::testing {

// Makes each change both to the rig and to itself. A Check throws at the first difference, so any
// thread may have a model. Single clicks must be within their retention.
class ClickModel {
 public:
  ClickModel(ClickRig& rig, uint64_t seed) : rig_(rig), random_(seed) {}

  void Adopt(const links::Link& link) { links_[link.id] = link; }
  links::Link Create(std::vector<std::string> tags = {});
  void Delete(const links::Link& link);
  // By a random person or bot, from a random referrer.
  void Click(const links::Link& link, Time time);
  // For clicks that a crash may have lost.
  void KeepFirst(size_t clicks) { clicks_.resize(clicks); }

  void CheckAnswer(const clicks::Question& question);
  void CheckList(const clicks::Subject& subject, clicks::Range range, size_t page_size);
  void CheckRank(const std::optional<std::string>& tag, size_t page_size);
  void CheckTotals();
  // All of those, over all time, for all links and for each.
  void CheckEverything();

  const std::map<links::LinkId, links::Link>& links() const { return links_; }
  // Bots included.
  size_t size() const { return clicks_.size(); }

 private:
  struct Entry {
    links::LinkId link = 0;
    Time time;
    bool bot = false;
    std::string visitor, country, device, browser, system, referrer, region;
  };

  bool Covers(const clicks::Subject& subject, links::LinkId link) const;
  std::vector<Entry> Select(const clicks::Subject& subject, clicks::Range range) const;
  // Best first, with the unclicked links.
  std::vector<clicks::Score> Scores(const clicks::Subject& subject, clicks::Range range) const;
  void CheckVisitors(const clicks::Question& question, const std::vector<Entry>& people,
                     uint64_t visitors) const;

  ClickRig& rig_;
  std::mt19937_64 random_;
  std::map<links::LinkId, links::Link> links_;
  std::vector<Entry> clicks_;
  bool has_deleted_ = false;
};

}  // namespace terse::testing
