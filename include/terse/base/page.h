// One page of a list that is ordered by id.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace terse {

struct PageRequest {
  size_t limit = 50;
  std::optional<uint64_t> first;  // The id to go on from: a previous page's `next`.
};

template <typename Item>
struct Page {
  std::vector<Item> items;
  std::optional<uint64_t> next;  // Absent on the last page.
};

}  // namespace terse
