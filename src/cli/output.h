// Printing replies for people. Whatever the server sends is escaped, so that a title cannot move
// the cursor or fake a row.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

namespace terse::cli {

namespace json = boost::json;

// The member on one line: a list joined by commas, and empty for null or no such member.
std::string TextOf(const json::object& object, std::string_view name);
// 0, and an empty object, for a member that is anything else.
uint64_t NumberOf(const json::object& object, std::string_view name);
const json::object& ObjectOf(const json::object& object, std::string_view name);
// The items of a list: those that are objects, or each as TextOf would give it.
std::vector<json::object> ObjectsOf(const json::object& object, std::string_view name);
std::vector<std::string> TextsOf(const json::object& object, std::string_view name);

// A name and a value, aligned with other such lines.
void PrintLine(std::string_view name, std::string_view value);
// A line for each member that has a value.
void PrintMembers(const json::object& object);

// How many terminal columns `text` takes.
size_t ColumnsOf(std::string_view text);
// Pads `text` to `width` terminal columns.
std::string Padded(std::string text, size_t width);

struct Column {
  std::string_view heading;
  std::string_view member;
};

// Prints a list page by page. A table's columns are as wide as the pages so far need.
class ListPrinter {
 public:
  ListPrinter(std::span<const Column> columns, bool as_json)
      : columns_(columns), as_json_(as_json), widths_(columns.size()) {}

  void Add(const json::array& items);
  // `next_cursor` is empty if the list is complete.
  void Finish(const std::string& next_cursor) const;

 private:
  void AddRows(const json::array& items);

  std::span<const Column> columns_;
  bool as_json_;
  std::vector<size_t> widths_;
  size_t count_ = 0;
};

}  // namespace terse::cli
