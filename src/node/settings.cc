#include "node/settings.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <type_traits>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include "terse/base/json_writer.h"
#include "terse/base/text.h"
#include "terse/links/destination.h"
#include "terse/links/link.h"

namespace terse::node {
namespace {

using namespace std::chrono_literals;

// A JSON string is a TOML string too.
std::string TomlString(std::string_view text) { return JsonWriter().Value(text).Take(); }

// Each kind of value has Parse, from text, and Print, to TOML.

struct Number {
  StatusOr<uint64_t> Parse(std::string_view text) const {
    const std::optional<uint64_t> value = ParseUnsigned(text);
    if (value && *value >= min && *value <= max) return *value;
    return Invalid(StrFormat("%s is not a whole number from %d to %d", Quote(text), min, max));
  }
  static std::string Print(uint64_t value) { return std::to_string(value); }
  uint64_t min;
  uint64_t max;
};

struct RedirectStatus {
  static StatusOr<uint64_t> Parse(std::string_view text) {
    const uint64_t status = ParseUnsigned(text).value_or(0);
    TERSE_TRY(links::CheckRedirectStatus(status));
    return status;
  }
  static std::string Print(uint64_t value) { return std::to_string(value); }
};

struct Size {
  StatusOr<uint64_t> Parse(std::string_view text) const {
    const std::optional<uint64_t> bytes = ParseSize(text);
    if (bytes && ((*bytes >= min && *bytes <= kMax) || (*bytes == 0 && may_be_off))) return *bytes;
    return Invalid(StrFormat("%s is not %sa size from %s to %s, such as \"256MiB\"", Quote(text),
                             may_be_off ? "0 or " : "", FormatSize(min), FormatSize(kMax)));
  }
  static std::string Print(uint64_t bytes) { return TomlString(FormatSize(bytes)); }
  static constexpr uint64_t kMax = 4 * kTiB;
  uint64_t min;
  bool may_be_off = false;
};

struct Span {
  StatusOr<Duration> Parse(std::string_view text) const {
    const std::optional<Duration> duration = ParseDuration(text);
    if (duration && *duration >= min && *duration <= max) return *duration;
    return Invalid(StrFormat("%s is not a duration from %s to %s, such as \"30s\"", Quote(text),
                             FormatDuration(min), FormatDuration(max)));
  }
  static std::string Print(Duration duration) { return TomlString(FormatDuration(duration)); }
  Duration min;
  Duration max;
};

template <typename Enum>
struct Choice {
  StatusOr<Enum> Parse(std::string_view text) const {
    std::vector<std::string> names;
    for (const auto& [value, name] : choices) {
      if (EqualsIgnoringCase(name, text)) return value;
      names.push_back(name);
    }
    return Invalid(StrFormat("%s is not one of %s", Quote(text), absl::StrJoin(names, ", ")));
  }
  std::string Print(Enum value) const { return TomlString(choices.at(value)); }
  std::map<Enum, std::string> choices;
};

struct Path {
  static StatusOr<std::string> Parse(std::string_view text) {
    if (text.empty()) return Invalid("is empty, and must be a path");
    if (Printable(text) != text) return Invalid(Quote(text) + " is not printable UTF-8");
    if (text.starts_with('~')) {
      return Invalid(Quote(text) +
                     " starts with ~, which only a shell expands; write the full path");
    }
    return std::string(text);
  }
  // In full, since a relative path in a file starts at the file.
  static std::string Print(std::string_view path) {
    std::error_code error;
    const std::string full = std::filesystem::absolute(path, error);
    return TomlString(error ? path : full);
  }
};

struct Address {
  static StatusOr<http::ListenAddress> Parse(std::string_view text) {
    return http::ListenAddress::Parse(text);
  }
  static std::string Print(const http::ListenAddress& at) { return TomlString(at.ToString()); }
};

struct OptionalAddress {
  static StatusOr<std::optional<http::ListenAddress>> Parse(std::string_view text) {
    if (text.empty()) return std::nullopt;
    TERSE_ASSIGN(http::ListenAddress address, Address::Parse(text));
    return address;
  }
  static std::string Print(const std::optional<http::ListenAddress>& at) {
    return at ? Address::Print(*at) : TomlString("");
  }
};

struct OptionalNodeName {
  static StatusOr<std::string> Parse(std::string_view text) {
    if (!text.empty()) TERSE_TRY(CheckNodeName(text));
    return std::string(text);
  }
  static std::string Print(std::string_view name) { return TomlString(name); }
};

struct PublicUrl {
  static StatusOr<std::string> Parse(std::string_view text) {
    if (text.empty()) return "";
    TERSE_ASSIGN(const links::Destination parsed, links::ParseDestination(text));
    std::string url = absl::AsciiStrToLower(parsed.location());
    if (url.ends_with('/')) url.pop_back();
    if (!links::WebAddressOf(url) ||
        url.find_first_of("/\\?#@", url.find("//") + 2) != std::string::npos) {
      return Invalid(Quote(text) + " must be only a scheme and a host, such as https://s.example");
    }
    return url;
  }
  static std::string Print(std::string_view url) { return TomlString(url); }
};

struct OptionalPath {
  static StatusOr<std::string> Parse(std::string_view text) {
    return text.empty() ? "" : Path::Parse(text);
  }
  static std::string Print(std::string_view path) {
    return path.empty() ? TomlString("") : Path::Print(path);
  }
};

struct Scheme {
  static StatusOr<std::string> Parse(std::string_view text) {
    std::string scheme = absl::AsciiStrToLower(ToAbsl(text));
    TERSE_TRY(links::CheckAppScheme(scheme));
    return scheme;
  }
  static std::string Print(std::string_view scheme) { return TomlString(scheme); }
};

struct Network {
  static StatusOr<IpNetwork> Parse(std::string_view text) { return IpNetwork::Parse(text); }
  static std::string Print(const IpNetwork& network) { return TomlString(network.ToString()); }
};

template <typename Kind>
struct List {
  using Items = std::vector<typename decltype(Kind::Parse(""))::value_type>;

  static StatusOr<Items> Parse(std::string_view text) {
    Items items;
    for (const std::string_view item : Split(text, ',')) {
      if (Trim(item).empty()) continue;
      TERSE_ASSIGN(items.emplace_back(), Kind::Parse(Trim(item)));
    }
    return items;
  }
  static std::string Print(const Items& items) {
    std::vector<std::string> printed;
    printed.reserve(items.size());
    for (const auto& item : items) printed.push_back(Kind::Print(item));
    return StrFormat("[%s]", absl::StrJoin(printed, ", "));
  }
};

template <typename Kind>
constexpr bool kIsList = false;
template <typename Kind>
constexpr bool kIsList<List<Kind>> = true;

// `field` gives the member of a Config that holds the setting.
template <typename Field, typename Kind>
Setting Declare(std::string_view key, Field field, const Kind& kind) {
  return {key,
          [field, kind](std::string_view text, Config& config) -> Status {
            TERSE_ASSIGN(field(config), kind.Parse(text));
            return OkStatus();
          },
          [field, kind](Config config) { return kind.Print(field(config)); }, kIsList<Kind>};
}

}  // namespace

bool IsPlainName(std::string_view text) {
  constexpr size_t kMaxLength = 63;
  return !text.empty() && text.size() <= kMaxLength && std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  });
}

Status CheckNodeName(std::string_view name) {
  if (!IsPlainName(name)) {
    return Invalid(Quote(name) + " is not 1 to 63 ASCII letters, digits, '-', '_' and '.'");
  }
  for (const std::string_view reserved : {"unknown", "other", "direct"}) {
    if (EqualsIgnoringCase(name, reserved))
      return Invalid(Quote(name) + " is reserved by the statistics");
  }
  // In the path of a request, clients and proxies would resolve these away.
  if (name == "." || name == "..") return Invalid(Quote(name) + " needs a letter or a digit");
  return OkStatus();
}

#define FIELD(member) ([](Config& config) -> auto& { return config.member; })

std::span<const Setting> Settings() {
  constexpr Duration kYear = std::chrono::days(365);
  static const std::vector<Setting> settings = {
      Declare("data_dir", FIELD(data_dir), Path{}),
      Declare("http.listen", FIELD(listen), Address{}),
      Declare("http.public_url", FIELD(links.public_url), PublicUrl{}),
      Declare("http.threads", FIELD(threads), Number{0, 1024}),
      Declare("http.trusted_proxies", FIELD(redirect.trusted_proxies), List<Network>{}),
      Declare("http.idle_timeout", FIELD(limits.idle_timeout), Span{1s, 24h}),
      Declare("http.request_timeout", FIELD(limits.request_timeout), Span{1s, 1h}),
      Declare("http.drain_timeout", FIELD(drain_timeout), Span{0s, 1h}),
      Declare("links.code_length", FIELD(links.code_length),
              Number{links::kMinCodeLength, links::kMaxCodeLength}),
      Declare("links.guess_odds", FIELD(links.guess_odds), Number{100, 1'000'000'000'000'000}),
      Declare("links.app_schemes", FIELD(links.app_schemes), List<Scheme>{}),
      Declare("links.redirect_status", FIELD(redirect.status), RedirectStatus{}),
      Declare("links.cache_seconds", FIELD(redirect.cache_seconds),
              Number{0, links::kMaxCacheSeconds}),
      Declare("links.stale_if_error", FIELD(redirect.stale_if_error), Span{0s, kYear}),
      Declare("hot_map.size", FIELD(hot_map_bytes), Size{.min = 64 * kKiB, .may_be_off = true}),
      Declare("analytics.geoip", FIELD(clicks.geoip), OptionalPath{}),
      Declare("analytics.click_retention", FIELD(clicks.retention), Span{0s, 400 * 24h}),
      Declare("analytics.click_retention_size", FIELD(clicks.retention_bytes), Size{kMiB}),
      Declare("analytics.detail_retention", FIELD(clicks.detail_retention), Span{24h, 100 * kYear}),
      Declare("analytics.archive_dir", FIELD(clicks.archive_dir), OptionalPath{}),
      Declare("analytics.buffer_size", FIELD(clicks.buffer_bytes), Size{64 * kKiB}),
      Declare("analytics.fold_clicks", FIELD(clicks.fold_clicks), Number{100, 100'000'000}),
      Declare("store.ack", FIELD(ack),
              Choice<store::Ack>{{{store::Ack::kMemory, "memory"},
                                  {store::Ack::kDisk, "disk"},
                                  {store::Ack::kReplica, "replica"}}}),
      Declare("store.cache_size", FIELD(store.cache_bytes), Size{kMiB}),
      Declare("store.write_buffer_size", FIELD(store.write_buffer_bytes), Size{4 * kMiB}),
      Declare("store.queue_size", FIELD(store.queue_bytes), Size{kMiB}),
      Declare("store.log_retention", FIELD(store.log_retention), Span{0s, 10 * kYear}),
      Declare("log.level", FIELD(log_level),
              Choice<LogLevel>{{{LogLevel::kDebug, "debug"},
                                {LogLevel::kInfo, "info"},
                                {LogLevel::kWarning, "warning"},
                                {LogLevel::kError, "error"}}}),
      Declare("cluster.node", FIELD(cluster.node), OptionalNodeName{}),
      Declare("cluster.listen", FIELD(cluster_listen), OptionalAddress{}),
      Declare("cluster.secret_file", FIELD(cluster_secret_file), OptionalPath{}),
      Declare("cluster.log_limit", FIELD(store.held_log_bytes), Size{64 * kKiB}),
  };
  return settings;
}

}  // namespace terse::node
