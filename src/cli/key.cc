#include <array>
#include <iostream>

#include "cli/remote.h"
#include "terse/base/text.h"

namespace terse::cli {
namespace {

struct CreateArguments {
  Remote remote;
  std::optional<std::string> name;
  std::vector<std::string> scopes;
};

Status Create(const CreateArguments& given) {
  json::object body;
  body["name"] = given.name.value_or("cli");
  json::array scopes;
  for (const std::string& listed : given.scopes) {
    for (const std::string_view scope : Split(listed, ',')) scopes.emplace_back(Trim(scope));
  }
  if (!scopes.empty()) body["scopes"] = scopes;
  // Only the key goes to standard output, so that a script can capture it.
  return given.remote.Run(Request("POST", "/api/v1/keys", body), [](const auto& key) {
    std::cerr << StrFormat("Created key %s (%s). It is shown only this once:\n", TextOf(key, "id"),
                           TextOf(key, "scopes"));
    std::cout << TextOf(key, "key") << '\n';
  });
}

Status List(const Remote& remote) {
  constexpr auto kColumns = std::to_array<Column>({{"ID", "id"},
                                                   {"STARTS WITH", "prefix"},
                                                   {"SCOPES", "scopes"},
                                                   {"CREATED", "created_at"},
                                                   {"NAME", "name"}});
  return remote.List(Target("/api/v1/keys", {}), SIZE_MAX, kColumns);
}

struct RevokeArguments {
  Remote remote;
  std::string id;
};

Status Revoke(const RevokeArguments& given) {
  return given.remote.Run(Request("DELETE", "/api/v1/keys/" + PercentEncode(given.id)),
                          [](const auto& /*empty*/) { std::cout << "Revoked.\n"; });
}

}  // namespace

void AddKeyCommands(Command program) {
  Command key = program.Subcommand("key", "Create and revoke API keys");

  Command create = key.Subcommand("create", "Create a key, and print it");
  CreateArguments& creation = create.Does(Create);
  create.Option("NAME,--name", "TEXT", creation.name, "What the key is for")
      .Option("--scope", "SCOPE", creation.scopes, "read, write or admin (default: read,write)");
  creation.remote.AddTo(create);

  Command list = key.Subcommand("list", "List the keys that work");
  list.Does(List).AddTo(list);

  Command revoke = key.Subcommand("revoke", "Make a key stop working, at once");
  RevokeArguments& revocation = revoke.Does(Revoke);
  revocation.remote.AddTo(revoke.Argument("ID", revocation.id, "From `terse key list`"));
}

}  // namespace terse::cli
