// One page of a list. Most lists are ordered by id, and that is their cursor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace terse {

template <typename Cursor>
struct PageRequestFrom {
  size_t limit = 50;
  std::optional<Cursor> first;  // Where to go on from: a previous page's `next`.
};
using PageRequest = PageRequestFrom<uint64_t>;

template <typename Item, typename Cursor = uint64_t>
struct Page {
  std::vector<Item> items;
  std::optional<Cursor> next;  // Absent on the last page.
};

}  // namespace terse
