// The real binary's commands, against a real server.
#include <algorithm>
#include <fstream>
#include <string>

#include <catch2/catch.hpp>

#include "support/process.h"
#include "support/test_node.h"
#include "terse/base/text.h"

namespace terse::cli {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using testing::Finished;
using testing::JsonAt;
using testing::RunTerse;
using testing::TestNode;
using testing::Words;

// Runs commands with the same further arguments and variables.
struct Shell {
  static Shell OnSocket(const TestNode& node) { return {{"--data-dir", node.data_dir()}, {}}; }
  static Shell OverHttp(const TestNode& node) {
    return {{"--server", "http://" + node.address().ToString()},
            {"TERSE_API_KEY=" + node.admin_key()}};
  }

  Finished Run(Words words) const {
    words.insert(words.end(), arguments.begin(), arguments.end());
    return RunTerse(words, variables);
  }
  // What a command that succeeds prints.
  std::string Out(const Words& words) const {
    const Finished run = Run(words);
    INFO(run.err);
    CHECK(run.exit_code == 0);
    return std::string(Trim(run.out));
  }
  // The one line that a command that fails prints.
  std::string Error(const Words& words, int exit_code = 1) const {
    const Finished run = Run(words);
    INFO(run.err);
    CHECK(run.exit_code == exit_code);
    CHECK(run.out.empty());
    CHECK(std::ranges::count(run.err, '\n') == 1);
    return run.err;
  }

  Words arguments;
  Words variables;
};

TEST_CASE("The link commands work over the socket and over HTTP", "[cli]") {
  const TestNode node;
  const Shell shell = GENERATE(&Shell::OnSocket, &Shell::OverHttp)(node);
  const std::string short_url = shell.Out({"link",
                                           "add",
                                           "example.com/a?b=[1,2]",
                                           "--alias",
                                           "Docs/메뉴",
                                           "--title",
                                           "Party 🎈",
                                           "--description",
                                           "{}",
                                           "--tag",
                                           "[a]",
                                           "--tag",
                                           "b,c",
                                           "--redirect-status",
                                           "307",
                                           "--cache-seconds",
                                           "5",
                                           "--starts-at",
                                           "2030-01-01T00:00:00Z",
                                           "--expires-at",
                                           "2040-01-01T01:00:00+01:00"});
  CHECK(short_url == "https://s.example/Docs/%EB%A9%94%EB%89%B4");
  const testing::Reply link = node.Show("Docs/메뉴");
  CHECK(link.at("/url") == "https://example.com/a?b=[1,2]");
  CHECK(link.at("/description") == "{}");
  CHECK(link.at("/tags") == R"(["[a]","b,c"])");
  CHECK(link.at("/redirect_status") == "307");
  CHECK(link.at("/cache_seconds") == "5");
  CHECK(link.at("/starts_at") == "2030-01-01T00:00:00Z");
  CHECK(link.at("/expires_at") == "2040-01-01T00:00:00Z");
  CHECK(shell.Out({"link", "show", short_url, "--json"}) == link.body);
  CHECK_THAT(shell.Out({"link", "show", "docs/메뉴"}), Contains("title            Party 🎈\n"));
  CHECK_THAT(shell.Out({"link", "list", "--tag", "b,c"}),
             Catch::StartsWith("CODE") && Contains("Docs/메뉴  active"));

  shell.Out({"link", "edit", "Docs/메뉴", "--url", "example.org", "--title=", "--tag", "",
             "--expires-at", ""});
  const testing::Reply edited = node.Show("Docs/메뉴");
  CHECK(edited.at("/url") == "https://example.org");
  CHECK(edited.at("/title") == "null");
  CHECK(edited.at("/tags") == "[]");
  CHECK(edited.at("/expires_at") == "null");
  CHECK(edited.at("/redirect_status") == "307");

  CHECK_THAT(shell.Error({"link", "add", "example.com", "--alias", "docs/메뉴"}),
             Contains("taken"));
  CHECK_THAT(shell.Out({"link", "delete", short_url}), Contains("Deleted"));
  CHECK_THAT(shell.Error({"link", "show", short_url}), Contains("no link"));

  const Words reuse = {"link", "add", "example.com", "--reuse", "--length", "12"};
  const std::string first = shell.Out(reuse);
  CHECK(first.size() == std::string("https://s.example/").size() + 12);
  CHECK(shell.Out(reuse) == first);
}

TEST_CASE("The key and status commands work over the socket and over HTTP", "[cli]") {
  const TestNode node;
  const Shell shell = GENERATE(&Shell::OnSocket, &Shell::OverHttp)(node);
  const std::string key = shell.Out({"key", "create", "reports", "--scope", "read"});
  CHECK(node.CallAs(key, {"GET", "/api/v1/links"}).status == 200);
  CHECK(node.CallAs(key, {"POST", "/api/v1/links"}).status == 403);
  CHECK_THAT(shell.Out({"key", "list"}), Contains("reports") && !Contains(key));
  shell.Out({"key", "revoke", JsonAt(shell.Out({"key", "list", "--json"}), "/items/1/id")});
  CHECK(node.CallAs(key, {"GET", "/api/v1/links"}).status == 401);

  node.Shorten();
  CHECK_THAT(shell.Out({"status"}), Contains("links            1\n") && Contains("accepted"));
  CHECK(JsonAt(shell.Out({"compact", "--json"}), "/links") == "1");
}

TEST_CASE("The socket replaces a lost key", "[cli]") {
  const TestNode node;
  const Shell shell = Shell::OnSocket(node);
  shell.Out({"key", "revoke", JsonAt(shell.Out({"key", "list", "--json"}), "/items/0/id")});
  CHECK_THAT(Shell::OverHttp(node).Error({"status"}), Contains("unknown or revoked"));
  const std::string key = shell.Out({"key", "create", "--scope", "admin"});
  CHECK(node.CallAs(key, {"GET", "/api/v1/keys"}).status == 200);
}

TEST_CASE("A time may be a duration from now", "[cli]") {
  const TestNode node;
  const Time before = SystemClock().Now();
  const std::string link =
      Shell::OnSocket(node).Out({"link", "add", "example.com", "--expires-at", "7d", "--json"});
  const Time expiry = ParseTime(JsonAt(link, "/expires_at")).value();
  CHECK(expiry >= before + 168h);
  CHECK(expiry <= SystemClock().Now() + 168h);
}

TEST_CASE("A list follows its pages, and escapes what it prints", "[cli]") {
  const TestNode node;
  const Shell shell = Shell::OnSocket(node);
  CHECK(shell.Out({"link", "list", "--json"}) == R"({"items":[],"next_cursor":null})");
  node.Shorten({{"alias", "oldest"}, {"title", "a\x1b[2J\nb"}});
  std::string batch = R"({"links": [{"url": "example.com"})";
  for (int i = 1; i < 1'000; ++i) batch += R"(, {"url": "example.com"})";
  node.Call({"POST", "/api/v1/batch/links", batch + "]}"});

  const Finished some = shell.Run({"link", "list"});
  CHECK(std::ranges::count(some.out, '\n') == 51);
  CHECK_THAT(some.err, Contains("--all"));
  CHECK(std::ranges::count(shell.Out({"link", "list", "--limit", "3"}), '\n') == 3);
  CHECK(JsonAt(shell.Out({"link", "list", "--all", "--json"}), "/items/1000/code") == "oldest");
  CHECK_THAT(shell.Out({"link", "show", "oldest"}),
             Contains("[2J") && !Contains("\x1b") && !Contains("\nb"));
}

TEST_CASE("A command finds its server by flag, file or variable", "[cli]") {
  const testing::TempDir directory;
  // Longer than a socket's address can hold.
  const std::string name(120, 'd');
  const TestNode node([&](node::Config& config) { config.data_dir = directory / name; });
  const std::string file = directory / "terse.toml";
  std::ofstream(file) << "data_dir = '" << name << "'\n[http]\nlisten = '0.0.0.0:80'\n";
  const std::vector<Shell> shells = {
      {{"--config", file}, {}},
      {{}, {"TERSE_CONFIG=" + file}},
      {{}, {"TERSE_DATA_DIR=" + node.data_dir()}},
      {{},
       {"TERSE_SERVER=http://" + node.address().ToString(),
        "TERSE_API_KEY=" + node.admin_key() + "\n"}},
      {{"--data-dir", node.data_dir()}, {"TERSE_SERVER=nonsense"}},
  };
  for (const Shell& shell : shells)
    CHECK_THAT(shell.Out({"status"}), Contains("https://s.example"));
}

TEST_CASE("--server checks the certificate of an https URL", "[cli]") {
  const TestNode node;
  const testing::TempDir directory;
  const std::string key = directory / "key.pem";
  const std::string certificate = directory / "certificate.pem";
  REQUIRE(testing::Process({"openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                            "/CN=localhost", "-addext", "subjectAltName=DNS:localhost", "-keyout",
                            key, "-out", certificate})
              .Wait()
              .exit_code == 0);
  constexpr const char* kProxy = R"(
    const [key, cert] = process.argv.slice(1, 3).map((path) => fs.readFileSync(path));
    const proxy = tls.createServer({key, cert}, (client) => {
      client.on('error', () => {}).pipe(net.connect(process.argv[3], '127.0.0.1')).pipe(client);
    }).listen(0, '127.0.0.1', () => console.error(`proxy port ${proxy.address().port}`));)";
  testing::Process proxy(
      {"node", "-e", kProxy, key, certificate, std::to_string(node.address().port)});
  const std::string port = proxy.AwaitLog("proxy port ");

  const Shell stranger = {{}, {"TERSE_API_KEY=" + node.admin_key()}};
  const Shell trusting = {{},
                          {"TERSE_API_KEY=" + node.admin_key(), "SSL_CERT_FILE=" + certificate}};
  CHECK(trusting.Out({"link", "add", "example.com", "--alias", "a", "--server",
                      "https://localhost:" + port}) == "https://s.example/a");
  CHECK_THAT(trusting.Error({"status", "--server", "https://127.0.0.1:" + port}),
             Contains("certificate"));
  CHECK_THAT(stranger.Error({"status", "--server", "https://localhost:" + port}),
             Contains("certificate"));
}

TEST_CASE("The config commands need no server", "[cli]") {
  const Shell shell = {{"--config", TERSE_SOURCE_DIR "/config/terse.toml"},
                       {"TERSE_HTTP_THREADS=3"}};
  CHECK_THAT(shell.Out({"config", "check"}), Contains("valid"));
  CHECK_THAT(shell.Out({"config", "print", "--listen", "localhost:81"}),
             Contains("listen = \"127.0.0.1:81\"\n") && Contains("threads = 3\n"));
  CHECK_THAT(shell.Error({"config", "check", "--listen", "81"}), Contains("HOST:PORT"));
}

TEST_CASE("A mistake gets one line, and an exit code for its kind", "[cli]") {
  const TestNode node;
  const Shell bare;
  const Shell shell = Shell::OnSocket(node);
  CHECK_THAT(bare.Error({"lnik"}, 2), Contains("lnik"));
  CHECK_THAT(bare.Error({"link", "add"}, 2), Contains("URL"));
  CHECK_THAT(bare.Error({"status"}), Contains("Is `terse serve` running?"));
  CHECK_THAT(bare.Error({"status", "--config", "absent.toml"}), Contains("does not exist"));
  CHECK_THAT(bare.Error({"status", "--server", "http://" + node.address().ToString()}),
             Contains("TERSE_API_KEY"));
  CHECK_THAT(shell.Error({"link", "add", "javascript:1"}), Contains("url: "));
  CHECK_THAT(shell.Error({"link", "add", "example.com", "--title", "caf\xE9"}), Contains("UTF-8"));
  CHECK_THAT(shell.Error({"link", "add", "example.com", "--expires-at", "soon"}),
             Contains("RFC 3339"));
  CHECK_THAT(shell.Error({"link", "edit", "a"}), Contains("say what to change"));
  CHECK_THAT(shell.Error({"link", "list", "--limit", "x"}), Contains("--limit"));
  CHECK_THAT(shell.Error({"key", "create", "--scope", "root"}), Contains("root"));

  CHECK(bare.Run({"link"}).exit_code == 2);
  CHECK_THAT(bare.Out({"link", "add", "--help"}), Contains("--alias"));
  CHECK_THAT(bare.Out({"--version"}), Catch::StartsWith("terse "));
}

}  // namespace
}  // namespace terse::cli
