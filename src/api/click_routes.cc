#include <algorithm>
#include <utility>

#include "api/call.h"
#include "api/link_json.h"
#include "api/routes.h"
#include "terse/base/text.h"
#include "terse/clicks/export.h"

namespace terse::api {
namespace {

using clicks::Format;
using clicks::Question;
using clicks::Statistics;

constexpr size_t kDefaultTopLinks = 10;
constexpr size_t kMaxTopLinks = 100;
constexpr size_t kClicksPerExportPart = 50'000;

// A date stands for a whole local day, so as `to` it means that day's end.
StatusOr<std::optional<Time>> ReadTime(const Call& call, std::string_view name, const Zone& zone) {
  std::string text(call.query.Get(name).value_or(""));
  if (text.empty()) return std::nullopt;
  std::ranges::replace(text, ' ', '+');  // An offset's plus sign, left unescaped in the query.
  std::optional<Time> time = ParseTime(text);
  if (!time) time = zone.StartOfDate(text, name == "to" ? 1 : 0);
  if (time) return time;
  return Invalid(
      StrFormat("%s: %s is neither a date, such as 2031-05-01, nor an RFC 3339 time, "
                "such as 2031-05-01T12:00:00Z",
                name, Quote(text)));
}

StatusOr<Interval> ReadInterval(const Call& call) {
  const std::string_view name = call.query.Get("interval").value_or("day");
  if (name == "hour") return Interval::kHour;
  if (name == "day") return Interval::kDay;
  if (name == "month") return Interval::kMonth;
  return Invalid("interval: must be hour, day or month");
}

StatusOr<Question> ReadQuestion(const Call& call) {
  TERSE_TRY(call.CheckDomainParameter());
  Question question;
  question.subject.tag = call.ReadTag();
  if (const std::string_view name = call.query.Get("tz").value_or(""); !name.empty()) {
    std::string restored(name);
    std::ranges::replace(restored, ' ', '+');  // As in Etc/GMT+5.
    StatusOr<Zone> zone = Zone::Named(restored);
    if (!zone.ok()) return Within("tz", zone.status());
    question.zone = *std::move(zone);
  }
  TERSE_ASSIGN(question.interval, ReadInterval(call));
  TERSE_ASSIGN(question.from, ReadTime(call, "from", question.zone));
  TERSE_ASSIGN(question.to, ReadTime(call, "to", question.zone));
  if (question.from && question.to && *question.to <= *question.from) {
    return Invalid("to: must be later than from");
  }
  return question;
}

// `code` is empty where the route names no link.
Status FindSubject(const Services& services, const std::string& code, clicks::Subject& subject) {
  if (code.empty()) return OkStatus();
  TERSE_ASSIGN(const links::Link link, services.links.Get(code));
  subject.link = link.id;
  return OkStatus();
}

void WriteBreakdown(JsonWriter& json, std::string_view name, const Statistics::Breakdown& shares) {
  json.Name(name).BeginObject();
  for (const Statistics::Share& share : shares) json.Key(share.name).Value(share.clicks);
  json.EndObject();
}

StatusOr<http::Response> Answer(const Services& services, const Question& question) {
  TERSE_ASSIGN(const Statistics statistics, services.clicks.Answer(question));
  JsonWriter json;
  json.BeginObject()
      .Field("clicks", statistics.clicks)
      .Field("bots", statistics.bots)
      .Field("visitors", statistics.visitors)
      .Field("tz", question.zone.name());
  json.Name("series").BeginArray();
  for (const auto& [start, clicks] : statistics.series) {
    json.BeginObject()
        .Field("start", question.zone.Format(start))
        .Field("clicks", clicks)
        .EndObject();
  }
  json.EndArray();
  WriteBreakdown(json, "countries", statistics.countries);
  WriteBreakdown(json, "devices", statistics.devices);
  WriteBreakdown(json, "browsers", statistics.browsers);
  WriteBreakdown(json, "systems", statistics.systems);
  WriteBreakdown(json, "referrers", statistics.referrers);
  WriteBreakdown(json, "regions", statistics.regions);
  if (!question.subject.link) {
    json.Name("top_links").BeginArray();
    for (const auto& [link, clicks] : statistics.top_links)
      WriteTopLink(json, services, link, clicks);
    json.EndArray();
  }
  return JsonResponse(200, json.EndObject().Take());
}

struct Listing {
  clicks::Subject subject;
  clicks::Range range;
  PageRequest page;
  std::optional<Format> format;  // Absent for a page of JSON.
};

StatusOr<Listing> ReadListing(const Call& call) {
  TERSE_ASSIGN(const Question question, ReadQuestion(call));
  Listing listing{question.subject, question.range(), {}, {}};
  TERSE_ASSIGN(listing.page, call.ReadPageRequest());
  const std::string_view format = call.query.Get("format").value_or("json");
  if (format == "json") return listing;
  if (format != "csv" && format != "jsonl") return Invalid("format: must be json, csv or jsonl");
  if (call.query.Get("limit") || call.query.Get("cursor")) {
    return Invalid("format: an export has every click in the range, and takes no limit or cursor");
  }
  listing.format = format == "csv" ? Format::kCsv : Format::kJsonLines;
  listing.page.limit = kClicksPerExportPart;
  return listing;
}

StatusOr<http::Response> ListPage(const Services& services, const Listing& listing) {
  JsonWriter json = BeginPage();
  const auto write = [&json](const clicks::SingleClick& click) { WriteClick(json, click); };
  TERSE_ASSIGN(const std::optional<uint64_t> next,
               services.clicks.List(listing.subject, listing.range, listing.page, write));
  return EndPage(json, next);
}

StatusOr<http::Response> ExportPart(const Services& services, Listing listing) {
  http::Response part;
  const auto write = [&](const clicks::SingleClick& click) {
    AppendLine(part.body, *listing.format, click);
  };
  TERSE_ASSIGN(listing.page.first,
               services.clicks.List(listing.subject, listing.range, listing.page, write));
  if (!listing.page.first) return part;
  part.more = [&services, listing](http::Responder respond) {
    RespondFromWorker(services, std::move(respond),
                      [&services, listing] { return ExportPart(services, listing); });
  };
  return part;
}

StatusOr<http::Response> Export(const Services& services, const Listing& listing) {
  TERSE_ASSIGN(http::Response response, ExportPart(services, listing));
  const bool is_csv = listing.format == Format::kCsv;
  response.AddHeader("Cache-Control", "no-store");
  response.AddHeader("Content-Disposition",
                     StrFormat("attachment; filename=\"clicks.%s\"", is_csv ? "csv" : "jsonl"));
  response.SetBody(is_csv ? "text/csv; charset=utf-8" : "application/jsonl",
                   std::string(HeaderOf(*listing.format)) + response.body);
  return response;
}

}  // namespace

Status GetStatistics(Call& call) {
  TERSE_ASSIGN(Question question, ReadQuestion(call));
  if (call.parameter.empty()) {
    const auto top = call.query.Get("top");
    question.top_links = top ? ParseUnsigned(*top).value_or(SIZE_MAX) : kDefaultTopLinks;
    if (question.top_links > kMaxTopLinks) {
      return Invalid(StrFormat("top: must be from 0 to %d", kMaxTopLinks));
    }
  }
  return call.ReplyFromWorker([&services = call.services, code = call.parameter,
                               question]() mutable -> StatusOr<http::Response> {
    TERSE_TRY(FindSubject(services, code, question.subject));
    return Answer(services, question);
  });
}

Status ListClicks(Call& call) {
  TERSE_ASSIGN(Listing listing, ReadListing(call));
  return call.ReplyFromWorker([&services = call.services, code = call.parameter,
                               listing]() mutable -> StatusOr<http::Response> {
    TERSE_TRY(FindSubject(services, code, listing.subject));
    return listing.format ? Export(services, listing) : ListPage(services, listing);
  });
}

}  // namespace terse::api
