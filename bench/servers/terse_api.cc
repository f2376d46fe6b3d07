#include "servers/terse_api.h"

#include <algorithm>
#include <exception>
#include <unordered_map>
#include <vector>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "load/urls.h"
#include "terse/base/text.h"

namespace terse::bench {
namespace {

namespace json = boost::json;

std::string Authorization(const TerseApi& api) {
  return "Authorization: Bearer " + api.key + "\r\n";
}

// Parses `text` and passes it to `read`. Boost.JSON throws for a missing or mistyped field.
template <typename Reader>
auto ReadJson(std::string_view text, const Reader& read) -> decltype(read(json::value())) {
  try {
    json::monotonic_resource memory;
    return read(json::parse(text, &memory));
  } catch (const std::exception& error) {
    return Malformed(
        StrFormat("unexpected JSON (%s): %s", error.what(), Printable(text.substr(0, 1000))));
  }
}

StatusOr<ClickReport> ReadReport(const json::value& body) {
  ClickReport report{.clicks = body.at("clicks").to_number<uint64_t>(),
                     .bots = body.at("bots").to_number<uint64_t>(),
                     .visitors = body.at("visitors").to_number<uint64_t>()};
  for (const json::value& point : body.at("series").as_array()) {
    const std::string_view start = point.at("start").as_string();
    const auto clicks = point.at("clicks").to_number<uint64_t>();
    if (clicks > 0) report.days[std::string(start.substr(0, start.find('T')))] = clicks;
  }
  for (size_t i = 0; i < kBreakdowns.size(); ++i) {
    for (const auto& share : body.at(kBreakdowns[i]).as_object()) {
      report.breakdowns[i][std::string(share.key())] = share.value().to_number<uint64_t>();
    }
  }
  return report;
}

StatusOr<ClusterStatus> ReadClusterStatus(const json::value& body) {
  ClusterStatus cluster{.voting = body.at("voting").as_bool()};
  for (const json::value& peer : body.at("peers").as_array()) {
    const bool level = peer.at("lag_entries") == 0 && peer.at("missing_entries") == 0;
    if (peer.at("state") == "up" && level) ++cluster.peers_in_step;
    if (peer.at("state") == "down") ++cluster.peers_down;
  }
  return cluster;
}

class CreateTraffic : public Traffic {
 public:
  CreateTraffic(const TerseApi& api, CreatePlan plan)
      : plan_(std::move(plan)),
        urls_(plan_.urls_seed),
        head_(StrFormat(
            "POST %s%s HTTP/1.1\r\nHost: localhost\r\n%sContent-Type: application/json\r\n",
            batched() ? "/api/v1/batch/links" : "/api/v1/links", plan_.query, Authorization(api))) {
  }

  uint64_t AppendRequest(std::string& out) override {
    Urls& urls = pending_[++last_ticket_];
    urls.resize(std::min<uint64_t>(plan_.links_per_request, plan_.links));
    plan_.links -= urls.size();
    for (std::string& url : urls) url = urls_.Next();
    const std::string body = Body(urls);
    absl::StrAppendFormat(&out, "%sContent-Length: %d\r\n\r\n%s", head_, body.size(), body);
    return last_ticket_;
  }

  StatusOr<uint64_t> Check(uint64_t ticket, const Reply& reply) override {
    const Urls urls = std::move(pending_.extract(ticket).mapped());
    const uint64_t expected = batched() ? 200 : 201;
    if (reply.status != expected) return WrongReply(reply, StrFormat("a %d", expected));
    TERSE_TRY(ReadJson(reply.body, [&](const json::value& body) {
      return batched() ? CheckBatch(body.at("results").as_array(), urls) : CheckLink(body, urls[0]);
    }));
    return urls.size();
  }

 private:
  using Urls = std::vector<std::string>;

  bool batched() const { return plan_.links_per_request > 1; }

  std::string Body(const Urls& urls) {
    std::string list;
    for (const std::string& url : urls) {
      absl::StrAppendFormat(&list, R"({"url":"%s")", url);
      if (plan_.aliases) absl::StrAppendFormat(&list, R"(,"alias":"offer-%d")", ++last_alias_);
      list += "},";
    }
    list.pop_back();
    return batched() ? R"({"links":[)" + list + "]}" : list;
  }

  Status CheckBatch(const json::array& results, const Urls& urls) const {
    if (results.size() != urls.size()) {
      return Invalid(StrFormat("%d results for %d links", results.size(), urls.size()));
    }
    for (size_t i = 0; i < urls.size(); ++i) {
      if (results[i].at("status") != 201) {
        return Invalid(StrFormat("%s was refused: %s", urls[i], json::serialize(results[i])));
      }
      TERSE_TRY(CheckLink(results[i].at("link"), urls[i]));
    }
    return OkStatus();
  }

  Status CheckLink(const json::value& link, std::string_view url) const {
    const std::string_view code = link.at("code").as_string();
    if (code.empty() || std::string_view(link.at("url").as_string()) != url) {
      return Invalid(StrFormat("expected a link to %s, but got %s", url, json::serialize(link)));
    }
    if (plan_.on_created) plan_.on_created({std::string(code), std::string(url)});
    return OkStatus();
  }

  CreatePlan plan_;
  UrlMaker urls_;
  std::string head_;
  uint64_t last_ticket_ = 0;
  uint64_t last_alias_ = 0;
  std::unordered_map<uint64_t, Urls> pending_;
};

}  // namespace

StatusOr<TerseStatus> FetchStatus(const TerseApi& api) {
  Fetcher fetcher = StatusFetcher(api);
  return FetchStatus(fetcher);
}

Fetcher StatusFetcher(const TerseApi& api) {
  return {api.port, "GET", "/api/v1/status", Authorization(api)};
}

StatusOr<TerseStatus> FetchStatus(Fetcher& fetcher) {
  TERSE_ASSIGN(const std::string body, fetcher.Fetch());
  return ReadJson(body, [](const json::value& status) -> StatusOr<TerseStatus> {
    const json::value& map = status.at("hot_map");
    const json::value& store = status.at("store");
    const json::value& clicks = status.at("clicks");
    return TerseStatus{.links = status.at("links").to_number<uint64_t>(),
                       .hot_links = map.at("entries").to_number<uint64_t>(),
                       .budget_bytes = map.at("budget_bytes").to_number<uint64_t>() +
                                       store.at("cache_budget_bytes").to_number<uint64_t>() +
                                       store.at("write_buffer_budget_bytes").to_number<uint64_t>(),
                       .dropped_clicks = clicks.at("dropped").to_number<uint64_t>(),
                       .working = map.at("warming").as_bool() || store.at("compacting").as_bool() ||
                                  clicks.at("waiting").to_number<uint64_t>() > 0};
  });
}

StatusOr<ClusterStatus> FetchClusterStatus(const TerseApi& api) {
  TERSE_ASSIGN(const std::string body, Fetch(api.port, "/api/v1/cluster", Authorization(api)));
  return ReadJson(body, ReadClusterStatus);
}

Status VerifyCluster(const TerseApi& api) {
  Fetcher fetcher(api.port, "POST", "/api/v1/cluster/verify", Authorization(api));
  TERSE_ASSIGN(const std::string body, fetcher.Fetch());
  return ReadJson(body, [&](const json::value& result) {
    if (result.at("agreed").as_bool() && result.at("skipped") == 0) return OkStatus();
    return Invalid(StrFormat("the regions are not known to agree: %s", body));
  });
}

StatusOr<ClickReport> FetchReport(const TerseApi& api, std::string_view path) {
  TERSE_ASSIGN(const std::string body, Fetch(api.port, path, Authorization(api)));
  return ReadJson(body, ReadReport);
}

std::unique_ptr<Traffic> Creates(const TerseApi& api, CreatePlan plan) {
  return std::make_unique<CreateTraffic>(api, std::move(plan));
}

}  // namespace terse::bench
