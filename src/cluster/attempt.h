// The rules of a claim, each as one step on the store. tests/model/claim.pml is the same protocol.
//
// A voter keeps no record of its votes. It agrees to a claim that it has on disk if it knows no
// other open claim on the name, and its answer arrives behind its log. Two majorities share a
// voter, which agreed to the later claim only once the earlier was over. So the later claimant has
// seen how the earlier one ended.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/lanes.h"
#include "cluster/local.h"

namespace terse::cluster {

// For each slot, a '1' or a '0' for each name of the claim; empty if it has not answered.
using Votes = std::array<std::string, store::kSlots>;

// One try of one claimant. Only one thread has it at a time.
struct Attempt {
  enum class Next : uint8_t { kFinish, kAsk, kRetry };

  // Opens a claim on the names that stand a chance, or commits if there are none.
  Next Propose(store::Transaction& transaction, const Local& local);
  // Ends the claim, and commits unless another try may do better.
  Next Conclude(store::Transaction& transaction, const Local& local);
  std::string Question() const;
  bool Won(const Roster& roster) const;

  std::unique_ptr<Claimant> claimant;
  Duration deadline{};
  int tries = 0;

  Lane lane;
  bool last = false;     // It commits, with whatever it has won.
  bool retired = false;  // This node is being removed.
  Slots reachable;       // This node's own among them.
  std::vector<Name> names;
  Verdicts hopeless;
  store::Stamp stamp = 0;
  Votes votes;
  bool open = false;  // Its lane may hold a claim.
};

// The answer to an Attempt's Question.
StatusOr<std::string> Vote(store::Reader& reader, const Local& local, std::string_view question);

}  // namespace terse::cluster
