// Writing JSON straight into a reply, with no document in between.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>

#include "terse/base/clock.h"

namespace terse {

// Puts in the commas. Names must need no escaping, and string values must be UTF-8.
class JsonWriter {
 public:
  explicit JsonWriter(size_t expected_bytes = 0) { out_.reserve(expected_bytes); }
  // Appends to `before`, which Take gives back.
  explicit JsonWriter(std::string before) : out_(std::move(before)) {}

  JsonWriter& BeginObject() { return Open('{'); }
  JsonWriter& EndObject() { return Close('}'); }
  JsonWriter& BeginArray() { return Open('['); }
  JsonWriter& EndArray() { return Close(']'); }
  JsonWriter& Name(std::string_view name);
  // For a name that is data, and is escaped like a value.
  JsonWriter& Key(std::string_view text);

  JsonWriter& Value(std::string_view text);
  JsonWriter& Value(Time time);
  JsonWriter& Value(std::nullopt_t /*null*/) { return Raw("null"); }
  JsonWriter& Value(std::same_as<bool> auto truth) { return Raw(truth ? "true" : "false"); }
  template <std::integral Number>
    requires(!std::same_as<Number, bool>)
  JsonWriter& Value(Number number) {
    return Raw(std::to_string(number));
  }
  template <typename T>
  JsonWriter& Value(const std::optional<T>& value) {
    return value ? Value(*value) : Value(std::nullopt);
  }
  // `json` is a complete value.
  JsonWriter& Raw(std::string_view json);

  template <typename T>
  JsonWriter& Field(std::string_view name, const T& value) {
    return Name(name).Value(value);
  }

  std::string Take() { return std::move(out_); }

 private:
  JsonWriter& Open(char bracket);
  JsonWriter& Close(char bracket);
  void BeginValue();

  std::string out_;
  bool after_value_ = false;
};

}  // namespace terse
