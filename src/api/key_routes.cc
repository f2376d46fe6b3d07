#include <algorithm>
#include <utility>

#include "api/call.h"
#include "api/json_body.h"
#include "api/routes.h"
#include "terse/base/text.h"

namespace terse::api {
namespace {

using accounts::Scope;
using accounts::Scopes;
using Value = const json::value&;

struct NewKey {
  std::string name;
  Scopes scopes = Scopes().With(Scope::kRead).With(Scope::kWrite);
};

Status ReadScopes(Value value, NewKey& key) {
  if (value.is_null()) return OkStatus();
  std::vector<std::string> names;
  TERSE_TRY(Read(value, names));
  if (names.empty()) return Invalid("must have at least one of read, write and admin");
  key.scopes = {};
  for (const std::string& name : names) {
    const auto* known = std::ranges::find(accounts::kScopeNames, name, &accounts::ScopeName::name);
    if (known == accounts::kScopeNames.end()) {
      return Invalid(Quote(name) + " is not read, write or admin");
    }
    key.scopes = key.scopes.With(known->scope);
  }
  return OkStatus();
}

Status ReadAccount(Value value, NewKey& /*key*/) {
  std::string handle(accounts::kAdminHandle);
  TERSE_TRY(Read(value, handle));
  if (handle == accounts::kAdminHandle) return OkStatus();
  return Invalid("there is no account " + Quote(handle));
}

constexpr auto kFields = std::to_array<Field<NewKey>>({
    {"name", [](Value value, NewKey& key) { return Read(value, key.name); }},
    {"scopes", ReadScopes},
    {"account", ReadAccount},
});

// Leaves the object open.
JsonWriter& BeginKey(JsonWriter& json, const accounts::ApiKey& key) {
  json.BeginObject()
      .Field("id", FormatId(key.id))
      .Field("name", key.name)
      .Field("prefix", key.prefix)
      .Field("account", accounts::kAdminHandle)
      .Field("created_at", store::TimeOf(key.id));
  json.Name("scopes").BeginArray();
  for (const auto& [scope, name] : accounts::kScopeNames) {
    if (key.grants.scopes.Has(scope)) json.Value(name);
  }
  return json.EndArray();
}

http::Response IssuedResponse(const accounts::IssuedKey& issued) {
  JsonWriter json;
  return JsonResponse(201,
                      BeginKey(json, issued.key).Field("key", issued.secret).EndObject().Take());
}

}  // namespace

Status CreateKey(Call& call) {
  TERSE_TRY(call.RequireDiskAck());
  JsonBody parser;
  TERSE_ASSIGN(const json::object* object, parser.Parse(call.request.body));
  NewKey key;
  TERSE_TRY(ReadFields<NewKey>(*object, kFields, key));
  call.services.keys.Create(std::move(key.name), {call.caller.account, key.scopes},
                            call.ReplyWhenDone(IssuedResponse));
  return OkStatus();
}

Status ListKeys(Call& call) {
  TERSE_ASSIGN(const PageRequest request, call.ReadPageRequest());
  return call.ReplyFromWorker([&keys = call.services.keys, request]() -> StatusOr<http::Response> {
    TERSE_ASSIGN(const Page<accounts::ApiKey> page, keys.List(request));
    JsonWriter json = BeginPage();
    for (const accounts::ApiKey& key : page.items) BeginKey(json, key).EndObject();
    return EndPage(json, page.next);
  });
}

Status RevokeKey(Call& call) {
  TERSE_TRY(call.RequireDiskAck());
  call.services.keys.Revoke(ParseId(call.parameter).value_or(0), call.ReplyWhenDone(NoContent));
  return OkStatus();
}

}  // namespace terse::api
