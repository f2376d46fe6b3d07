#include "api/link_json.h"

#include <utility>

#include "api/call.h"
#include "api/json_body.h"
#include "terse/base/text.h"

namespace terse::api {
namespace {

using Links = std::vector<StatusOr<links::NewLink>>;
using Value = const json::value&;

struct Input : links::NewLink {
  std::optional<std::string> domain;
  std::optional<std::string> owner;
};

template <auto Member>
Status ContentField(Value value, Input& input) {
  return ReadGiven(value, input.content.*Member);
}

template <auto Member>
Status OptionField(Value value, Input& input) {
  return Read(value, input.*Member);
}

// The fields that an edit takes come first.
constexpr size_t kEditableFields = 8;
constexpr auto kFields = std::to_array<Field<Input>>({
    {"url", ContentField<&links::ContentPatch::url>},
    {"title", ContentField<&links::ContentPatch::title>},
    {"description", ContentField<&links::ContentPatch::description>},
    {"tags", ContentField<&links::ContentPatch::tags>},
    {"starts_at", ContentField<&links::ContentPatch::starts_at>},
    {"expires_at", ContentField<&links::ContentPatch::expires_at>},
    {"redirect_status", ContentField<&links::ContentPatch::redirect_status>},
    {"cache_seconds", ContentField<&links::ContentPatch::cache_seconds>},
    {"alias", OptionField<&Input::alias>},
    {"length", OptionField<&Input::length>},
    {"reuse", OptionField<&Input::reuse>},
    {"domain", OptionField<&Input::domain>},
    {"owner", OptionField<&Input::owner>},
});

std::string_view DomainOf(std::string_view public_url) {
  return public_url.substr(public_url.find("//") + 2);
}

StatusOr<links::NewLink> ReadNewLink(const json::object& object, std::string_view public_url) {
  Input input;
  TERSE_TRY(ReadFields<Input>(object, kFields, input));
  if (input.domain) TERSE_TRY(CheckDomain(*input.domain, public_url));
  if (input.owner && *input.owner != accounts::kAdminHandle) {
    return Invalid("owner: there is no account " + Quote(*input.owner));
  }
  if (input.alias == "") input.alias.reset();  // As a form sends it when left blank.
  return std::move(static_cast<links::NewLink&>(input));
}

std::string_view NameOf(links::State state) {
  constexpr auto kNames = std::to_array<std::string_view>({"scheduled", "active", "expired"});
  return kNames.at(static_cast<size_t>(state));
}

std::optional<std::string_view> NullIfEmpty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

// Leaves the object open.
JsonWriter& BeginLink(JsonWriter& json, const std::string& public_url, const links::Link& link) {
  return json.BeginObject()
      .Field("code", link.name)
      .Field("short_url", public_url + '/' + PercentEncode(link.name, "/@+=:,;!$&'()*"))
      .Field("url", link.content.destination.url)
      .Field("title", NullIfEmpty(link.content.title));
}

std::string_view RegionOf(const Services& services, const links::Link& link) {
  if (services.cluster == nullptr) return services.region;
  return services.cluster->RegionOf(store::IssuerOf(link.id));
}

}  // namespace

StatusOr<Links> ParseNewLink(std::string_view body, std::string_view public_url) {
  JsonBody parser;
  TERSE_ASSIGN(const json::object* object, parser.Parse(body));
  Links links;
  links.push_back(ReadNewLink(*object, public_url));
  return links;
}

StatusOr<Links> ParseNewLinks(std::string_view body, std::string_view public_url) {
  using Items = const json::array*;
  static constexpr auto kBatchFields =
      std::to_array<Field<Items>>({{"links", [](Value value, Items& items) {
                                      items = value.if_array();
                                      return OkStatus();
                                    }}});
  JsonBody parser;
  TERSE_ASSIGN(const json::object* object, parser.Parse(body));
  Items items = nullptr;
  TERSE_TRY(ReadFields<Items>(*object, kBatchFields, items));
  if (items == nullptr) return Invalid("links: must be an array");
  if (items->size() > kMaxBatchLinks) {
    return Invalid(
        StrFormat("links: there are %d, and the limit is %d", items->size(), kMaxBatchLinks));
  }
  Links links;
  links.reserve(items->size());
  for (Value item : *items) {
    links.push_back(item.is_object() ? ReadNewLink(item.get_object(), public_url)
                                     : Invalid("links: each must be an object"));
  }
  return links;
}

StatusOr<links::ContentPatch> ParsePatch(std::string_view body) {
  JsonBody parser;
  TERSE_ASSIGN(const json::object* object, parser.Parse(body));
  for (const char* fixed : {"alias", "code", "domain"}) {
    if (object->contains(fixed)) {
      return Invalid(StrFormat("%s: a link's name never changes; create another link", fixed));
    }
  }
  Input input;
  TERSE_TRY(ReadFields<Input>(*object, std::span(kFields).first(kEditableFields), input));
  return std::move(input.content);
}

Status CheckDomain(std::string_view domain, std::string_view public_url) {
  if (domain.empty() || EqualsIgnoringCase(domain, DomainOf(public_url))) return OkStatus();
  return Invalid(StrFormat("domain: %s is not served here; %s is", Quote(domain),
                           Quote(DomainOf(public_url))));
}

void WriteLink(JsonWriter& json, const Services& services, const links::Link& link,
               uint64_t clicks) {
  const std::string& public_url = services.links.options().public_url;
  const links::Content& content = link.content;
  BeginLink(json, public_url, link)
      .Field("alias", link.chosen ? NullIfEmpty(link.name) : std::nullopt)
      .Field("domain", DomainOf(public_url))
      .Field("description", NullIfEmpty(content.description));
  json.Name("tags").BeginArray();
  for (const std::string& tag : content.tags) json.Value(tag);
  json.EndArray()
      .Field("starts_at", content.window.starts_at)
      .Field("expires_at", content.window.expires_at)
      .Field("redirect_status", content.redirect_status)
      .Field("cache_seconds", content.cache_seconds)
      .Field("owner", accounts::kAdminHandle)
      .Field("state", NameOf(content.window.StateAt(content.window.bounded() ? services.clock.Now()
                                                                             : Time())))
      .Field("clicks", clicks)
      .Field("region", RegionOf(services, link))
      .Field("durable", services.links.IsDurable(link))
      .Field("created_at", link.created_at())
      .Field("updated_at", link.updated_at())
      .EndObject();
}

void WriteTopLink(JsonWriter& json, const Services& services, const links::Link& link,
                  uint64_t clicks) {
  BeginLink(json, services.links.options().public_url, link).Field("clicks", clicks).EndObject();
}

void WriteDisplacedLink(JsonWriter& json, const Services& services, const links::Link& link) {
  BeginLink(json, services.links.options().public_url, link)
      .Field("region", RegionOf(services, link))
      .Field("created_at", link.created_at())
      .EndObject();
}

http::Response LinkResponse(int status, const Services& services, const links::Link& link,
                            uint64_t clicks) {
  JsonWriter json(kTypicalLinkBytes);
  WriteLink(json, services, link, clicks);
  http::Response response = JsonResponse(status, json.Take());
  response.AddHeader("ETag", '"' + FormatId(link.version) + '"');
  return response;
}

}  // namespace terse::api
