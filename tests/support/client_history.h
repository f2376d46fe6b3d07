// What the clients of a cluster were told, and whether the links that it ends with honour that.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace terse::testing {

// The outcome of a request, in the light of the faults that followed it.
enum class Promise : uint8_t {
  kNone,      // Never sent, or refused: it must have had no effect.
  kPossible,  // Unanswered, or answered at an `ack` level that a later fault exceeded.
  kBinding,
};

// All that clients did to one link. Its title is unique, and an edit only sets its description.
struct LinkHistory {
  std::string title;
  std::string code;  // Empty if it is generated and the create was not answered.
  Promise created = Promise::kNone;
  Promise edited = Promise::kNone;
  Promise deleted = Promise::kNone;
  Promise clicked = Promise::kNone;  // At most once.
};

struct FinalLink {
  std::string title;
  std::string code;
  bool edited = false;
  int clicks = 0;
};

// A line for each broken promise. No link with a name that several wanted may have been deleted.
std::vector<std::string> BrokenPromises(const std::vector<LinkHistory>& histories,
                                        const std::vector<FinalLink>& links);

}  // namespace terse::testing
