#include "terse/base/json_writer.h"

#include <array>

#include <boost/json/serializer.hpp>

namespace terse {
namespace {

bool NeedsEscaping(std::string_view text) {
  uint8_t found = 0;  // No early exit, so that the loop is vectorised.
  for (const char c : text) {
    found |= static_cast<uint8_t>(static_cast<uint8_t>(c) < 0x20) | static_cast<uint8_t>(c == '"') |
             static_cast<uint8_t>(c == '\\');
  }
  return found != 0;
}

}  // namespace

JsonWriter& JsonWriter::Name(std::string_view name) {
  BeginValue();
  out_ += '"';
  out_ += name;
  out_ += '"';
  out_ += ':';
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::Key(std::string_view text) {
  Value(text);
  out_ += ':';
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::Value(std::string_view text) {
  BeginValue();
  if (!NeedsEscaping(text)) {
    out_ += '"';
    out_ += text;
    out_ += '"';
    return *this;
  }
  boost::json::serializer serializer;
  serializer.reset(boost::json::string_view(text.data(), text.size()));
  for (std::array<char, 512> chunk{}; !serializer.done();) {
    out_ += serializer.read(chunk.data(), chunk.size());
  }
  return *this;
}

JsonWriter& JsonWriter::Value(Time time) {
  BeginValue();
  out_ += '"';
  AppendTime(out_, time);
  out_ += '"';
  return *this;
}

JsonWriter& JsonWriter::Raw(std::string_view json) {
  BeginValue();
  out_ += json;
  return *this;
}

JsonWriter& JsonWriter::Open(char bracket) {
  BeginValue();
  out_ += bracket;
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::Close(char bracket) {
  out_ += bracket;
  after_value_ = true;
  return *this;
}

void JsonWriter::BeginValue() {
  if (after_value_) out_ += ',';
  after_value_ = true;
}

}  // namespace terse
