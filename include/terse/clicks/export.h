// Single clicks as text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "terse/base/json_writer.h"
#include "terse/clicks/statistics.h"

namespace terse::clicks {

enum class Format : uint8_t { kCsv, kJsonLines };

// What a file starts with.
std::string_view HeaderOf(Format format);
void AppendLine(std::string& out, Format format, const SingleClick& click);
void WriteClick(JsonWriter& json, const SingleClick& click);

}  // namespace terse::clicks
