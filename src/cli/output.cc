#include "cli/output.h"

#include <algorithm>
#include <iostream>

#include <boost/json/serialize.hpp>
#include <utf8proc.h>

#include "terse/base/text.h"

namespace terse::cli {
namespace {

constexpr size_t kNameColumns = 17;
constexpr std::string_view kJsonListStart = R"({"items":[)";

std::string TextOf(const json::value& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return Printable(value.get_string());
  if (!value.is_array()) return Printable(json::serialize(value));
  std::string joined;
  for (const json::value& item : value.get_array())
    joined += (joined.empty() ? "" : ", ") + TextOf(item);
  return joined;
}

const json::array& ItemsOf(const json::object& object, std::string_view name) {
  static const json::array empty;
  const json::value* member = object.if_contains(name);
  return member != nullptr && member->is_array() ? member->get_array() : empty;
}

}  // namespace

size_t ColumnsOf(std::string_view text) {
  size_t columns = 0;
  while (const auto c = TakeCodePoint(text)) {
    columns += utf8proc_charwidth(static_cast<utf8proc_int32_t>(*c));
  }
  return columns;
}

std::string TextOf(const json::object& object, std::string_view name) {
  const json::value* member = object.if_contains(name);
  return member != nullptr ? TextOf(*member) : "";
}

uint64_t NumberOf(const json::object& object, std::string_view name) {
  return ParseUnsigned(TextOf(object, name)).value_or(0);
}

const json::object& ObjectOf(const json::object& object, std::string_view name) {
  static const json::object empty;
  const json::value* member = object.if_contains(name);
  return member != nullptr && member->is_object() ? member->get_object() : empty;
}

std::vector<json::object> ObjectsOf(const json::object& object, std::string_view name) {
  std::vector<json::object> objects;
  for (const json::value& item : ItemsOf(object, name)) {
    if (item.is_object()) objects.push_back(item.get_object());
  }
  return objects;
}

std::vector<std::string> TextsOf(const json::object& object, std::string_view name) {
  std::vector<std::string> texts;
  for (const json::value& item : ItemsOf(object, name)) texts.push_back(TextOf(item));
  return texts;
}

std::string Padded(std::string text, size_t width) {
  text.append(width - std::min(width, ColumnsOf(text)), ' ');
  return text;
}

void PrintLine(std::string_view name, std::string_view value) {
  std::cout << Padded(Printable(name) + ' ', kNameColumns) << value << '\n';
}

void PrintMembers(const json::object& object) {
  for (const auto& [name, value] : object) {
    if (const std::string text = TextOf(value); !text.empty()) PrintLine(name, text);
  }
}

void ListPrinter::Add(const json::array& items) {
  if (!as_json_) {
    AddRows(items);
    return;
  }
  for (const json::value& item : items) {
    std::cout << (count_++ == 0 ? kJsonListStart : ",") << json::serialize(item);
  }
}

void ListPrinter::AddRows(const json::array& items) {
  std::vector<std::vector<std::string>> rows;
  for (const json::value& item : items) {
    if (!item.is_object()) continue;
    if (count_++ == 0) {
      rows.emplace_back();
      for (const Column& column : columns_) rows.back().emplace_back(column.heading);
    }
    rows.emplace_back();
    for (const Column& column : columns_)
      rows.back().push_back(TextOf(item.get_object(), column.member));
  }
  for (const auto& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i)
      widths_[i] = std::max(widths_[i], ColumnsOf(row[i]) + 2);
  }
  for (auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) std::cout << Padded(std::move(row[i]), widths_[i]);
    std::cout << '\n';
  }
}

void ListPrinter::Finish(const std::string& next_cursor) const {
  if (as_json_) {
    std::cout << (count_ == 0 ? kJsonListStart : "") << R"(],"next_cursor":)"
              << (next_cursor.empty() ? "null" : json::serialize(next_cursor)) << "}\n";
  } else if (count_ == 0) {
    std::cerr << "There are none.\n";
  } else if (!next_cursor.empty()) {
    std::cerr << "There are more: use --limit or --all.\n";
  }
}

}  // namespace terse::cli
