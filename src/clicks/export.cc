#include "terse/clicks/export.h"

namespace terse::clicks {
namespace {

// A spreadsheet runs a cell that starts like a formula, unless it starts with an apostrophe.
void AppendCell(std::string& out, std::string_view text) {
  const bool needs_quotes = text.find_first_of(",;\"\r\n") != std::string_view::npos;
  out += needs_quotes ? ",\"" : ",";
  if (text.find_first_of("=+-@'\t\r") == 0) out += '\'';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  if (needs_quotes) out += '"';
}

}  // namespace

std::string_view HeaderOf(Format format) {
  if (format == Format::kJsonLines) return "";
  return "time,code,bot,country,device,browser,system,referrer,region\r\n";
}

void AppendLine(std::string& out, Format format, const SingleClick& click) {
  if (format == Format::kJsonLines) {
    JsonWriter json(std::move(out));
    WriteClick(json, click);
    out = json.Take();
    out += '\n';
    return;
  }
  AppendTime(out, click.time);
  AppendCell(out, click.code);
  out += click.bot ? ",true" : ",false";
  for (const std::string_view cell :
       {click.country, click.device, click.browser, click.system, click.referrer, click.region}) {
    AppendCell(out, cell);
  }
  out += "\r\n";
}

void WriteClick(JsonWriter& json, const SingleClick& click) {
  json.BeginObject()
      .Field("time", click.time)
      .Field("code", click.code)
      .Field("bot", click.bot)
      .Field("country", click.country)
      .Field("device", click.device)
      .Field("browser", click.browser)
      .Field("system", click.system)
      .Field("referrer", click.referrer)
      .Field("region", click.region)
      .EndObject();
}

}  // namespace terse::clicks
