// One node's part in a verification. Nodes under load are never at the same entry, so each holds
// its store still and names the records that changed after a common frontier. All then leave out
// whatever any of them named, and the rest must be the same.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_set.h>

#include "terse/cluster/report.h"
#include "terse/store/frontier.h"
#include "terse/store/store.h"

namespace terse::cluster {

class Survey {
 public:
  static StatusOr<std::unique_ptr<Survey>> Begin(store::Store& store);

  const store::Frontier& frontier() const { return frontier_; }
  // The records that entries after `common` changed. Each is its kind and key, sized.
  StatusOr<std::string> ChangedAfter(const store::Frontier& common);

  void LeaveOut(std::string_view records);
  // Reads a bounded part. Returns whether the checksum is complete.
  StatusOr<bool> Step();
  const Checksum& checksum() const { return checksum_; }
  size_t left_out() const { return left_out_.size(); }

 private:
  explicit Survey(std::unique_ptr<store::Moment> moment) : moment_(std::move(moment)) {}

  const std::unique_ptr<store::Moment> moment_;
  store::Frontier frontier_;
  absl::flat_hash_set<std::string> left_out_;
  std::string place_;
  Checksum checksum_;
};

}  // namespace terse::cluster
