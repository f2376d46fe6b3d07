#include <array>
#include <iostream>

#include "cli/link_target.h"
#include "cli/remote.h"
#include "terse/base/text.h"
#include "terse/base/units.h"

namespace terse::cli {
namespace {

using Text = std::optional<std::string>;

// The server checks the values, so that the command line and the API cannot disagree.
void SetText(json::object& body, std::string_view name, const Text& text) {
  if (text) body[name] = text->empty() ? json::value() : json::value(*text);
}

void SetNumber(json::object& body, std::string_view name, const Text& text) {
  SetText(body, name, text);
  if (const auto number = ParseUnsigned(text.value_or(""))) body[name] = *number;
}

// A duration, such as 7d, counts from now.
void SetTime(json::object& body, std::string_view name, const Text& text) {
  const auto from_now = ParseDuration(text.value_or(""));
  SetText(body, name, from_now ? FormatTime(SystemClock().Now() + *from_now) : text);
}

struct ContentFlags {
  void AddTo(Command& command) {
    command.Option("--title", "TEXT", title, "A title, for your own lists")
        .Option("--description", "TEXT", description, "A description")
        .Option("--tag", "TAG", tags, "A tag; repeat it for more")
        .Option("--starts-at", "TIME", starts_at, "When it starts: RFC 3339, or from now as in 2h")
        .Option("--expires-at", "TIME", expires_at, "When it ends: RFC 3339, or from now as in 7d")
        .Option("--redirect-status", "N", redirect_status, "301, 302, 303, 307 or 308")
        .Option("--cache-seconds", "N", cache_seconds, "How long caches may keep the redirect");
  }

  json::object ToJson() const {
    json::object body;
    SetText(body, "title", title);
    SetText(body, "description", description);
    SetTime(body, "starts_at", starts_at);
    SetTime(body, "expires_at", expires_at);
    SetNumber(body, "redirect_status", redirect_status);
    SetNumber(body, "cache_seconds", cache_seconds);
    if (!tags.empty()) {
      json::array& list = body["tags"].emplace_array();
      for (const std::string& tag : tags) {
        if (!tag.empty()) list.emplace_back(tag);
      }
    }
    return body;
  }

  Text title, description, starts_at, expires_at, redirect_status, cache_seconds;
  std::vector<std::string> tags;
};

struct AddArguments {
  Remote remote;
  ContentFlags content;
  std::string url;
  Text alias, length;
  bool reuse = false;
};

Status Add(const AddArguments& given) {
  json::object body = given.content.ToJson();
  body["url"] = given.url;
  SetText(body, "alias", given.alias);
  SetNumber(body, "length", given.length);
  if (given.reuse) body["reuse"] = true;
  return given.remote.Run(Request("POST", "/api/v1/links?ack=disk", body),
                          [](const auto& link) { std::cout << TextOf(link, "short_url") << '\n'; });
}

Status Show(const LinkTarget& link) {
  return link.remote.Run(Request("GET", link.path()), PrintMembers);
}

struct EditArguments {
  LinkTarget link;
  ContentFlags content;
  Text url;
};

Status Edit(const EditArguments& given) {
  json::object body = given.content.ToJson();
  SetText(body, "url", given.url);
  if (body.empty()) return Invalid("say what to change, for instance with --url or --title");
  return given.link.remote.Run(Request("PATCH", given.link.path(), body), PrintMembers);
}

Status Delete(const LinkTarget& link) {
  return link.remote.Run(Request("DELETE", link.path()), [&link](const auto& /*empty*/) {
    std::cout << "Deleted " << Printable(link.code) << ".\n";
  });
}

struct ListArguments {
  Remote remote;
  Text tag, sort;
  ListLength length;
};

Status List(const ListArguments& given) {
  constexpr auto kColumns = std::to_array<Column>({{"CODE", "code"},
                                                   {"STATE", "state"},
                                                   {"CLICKS", "clicks"},
                                                   {"CREATED", "created_at"},
                                                   {"URL", "url"}});
  TERSE_ASSIGN(const size_t limit, given.length.Limit());
  return given.remote.List(Target("/api/v1/links", {{"tag", given.tag}, {"sort", given.sort}}),
                           limit, kColumns);
}

void DeclareAdd(Command command) {
  AddArguments& given = command.Does(Add);
  command.Argument("URL", given.url, "Where the link leads")
      .Option("--alias", "NAME", given.alias, "A name, instead of a generated code")
      .Option("--length", "N", given.length, "The code's length; 12 or more for a private link")
      .Flag("--reuse", given.reuse, "Give the existing link with this URL and options, if any");
  given.content.AddTo(command);
  given.remote.AddTo(command);
}

void DeclareEdit(Command command) {
  EditArguments& given = command.Does(Edit);
  command.Option("--url", "URL", given.url, "Where the link leads");
  given.content.AddTo(command);
  given.link.AddTo(command);
}

void DeclareList(Command command) {
  ListArguments& given = command.Does(List);
  command.Option("--tag", "TAG", given.tag, "Only links with this tag")
      .Option("--sort", "ORDER", given.sort, "created (the default) or clicks");
  given.length.AddTo(command);
  given.remote.AddTo(command);
}

}  // namespace

void AddLinkCommands(Command program) {
  Command link = program.Subcommand("link", "Create and manage short links");
  DeclareAdd(link.Subcommand("add", "Shorten a URL, and print the short link"));
  Command show = link.Subcommand("show", "Show a link");
  show.Does(Show).AddTo(show);
  DeclareList(link.Subcommand("list", "List links, newest first"));
  DeclareEdit(link.Subcommand("edit", "Change a link; an empty value, '', clears a field"));
  AddLinkClickCommands(link);
  Command remove = link.Subcommand("delete", "Delete a link");
  remove.Does(Delete).AddTo(remove);
}

}  // namespace terse::cli
