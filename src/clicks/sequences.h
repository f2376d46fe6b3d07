// Which segments of one stream have been counted. They arrive in order, except after a snapshot.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace terse::clicks {

class Sequences {
 public:
  static Sequences Decode(std::string_view bytes);
  std::string Encode() const;

  bool Has(uint64_t sequence) const;
  // One that it does not have.
  void Add(uint64_t sequence);

 private:
  struct Range {
    uint64_t first;
    uint64_t last;
  };

  std::vector<Range> ranges_;  // In order, with a gap after each. Nearly always one.
};

}  // namespace terse::clicks
