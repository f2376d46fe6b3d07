// libFuzzer target for the API's request bodies.
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <boost/json/parse.hpp>

#include "api/link_json.h"
#include "invariant.h"
#include "links/content.h"
#include "terse/http/problem.h"

namespace terse::api {
namespace {

namespace json = boost::json;
using testing::Require;

constexpr std::string_view kPublicUrl = "https://s.example";

void CheckRefusal(const Status& error) {
  const int status = http::HttpStatusOf(error);
  Require(status == 400 || status == 413 || status == 422, "bad input is the client's fault");
  json::error_code unreadable;
  const json::value problem = json::parse(http::Problem(error).body, unreadable);
  Require(!unreadable && !problem.at("detail").as_string().empty(),
          "a refusal is JSON with a cause");
}

void CheckContent(const links::ContentPatch& patch) {
  const StatusOr<links::Content> content = links::Patched({}, patch, {});
  if (!content.ok()) {
    CheckRefusal(content.status());
    return;
  }
  Require(content->destination.location().find_first_of("\r\n") == std::string::npos,
          "a location fits in a header");
  for (const std::string& text : {content->destination.url, content->title, content->description}) {
    Require(json::parse(http::JsonWriter().Value(text).Take()).as_string() == text,
            "text comes back as it went in");
  }
  for (const auto& time : {content->window.starts_at, content->window.expires_at}) {
    Require(!time || ParseTime(FormatTime(*time)) == time, "a time comes back as it went in");
  }
}

void Check(const std::string& body) {
  const StatusOr<links::ContentPatch> patch = ParsePatch(body);
  const auto single = ParseNewLink(body, kPublicUrl);
  if (!patch.ok()) CheckRefusal(patch.status());
  Require(!patch.ok() || (single.ok() && single->front().ok()),
          "a create takes what an edit takes");
  if (!single.ok()) {
    CheckRefusal(single.status());
    return;
  }
  const StatusOr<links::NewLink>& link = single->front();
  if (link.ok()) {
    CheckContent(link->content);
  } else {
    CheckRefusal(link.status());
  }
  // It can fail as a whole, since it is nested deeper.
  const auto batch = ParseNewLinks("{\"links\":[" + body + "]}", kPublicUrl);
  Require(!batch.ok() || (batch->size() == 1 && batch->front().status() == link.status()),
          "a link in a batch is judged as it is alone");
}

}  // namespace
}  // namespace terse::api

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string input(reinterpret_cast<const char*>(data), size);
  terse::api::Check(input);
  // These take the fuzzer past the JSON parser without a seed corpus.
  terse::api::Check(R"({"url":"example.com",)" + input + "}");
  for (const char* field : {"url", "title", "expires_at"}) {
    terse::api::Check(terse::StrFormat(R"({"url":"example.com","%s":"%s"})", field, input));
  }
  if (const auto batch = terse::api::ParseNewLinks(input, terse::api::kPublicUrl); !batch.ok()) {
    terse::api::CheckRefusal(batch.status());
  }
  return 0;
}
