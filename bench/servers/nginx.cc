#include "servers/nginx.h"

#include <initializer_list>

#include "load/http_load.h"

namespace terse::bench {
namespace {

// Takes the modules, the rest of `http`, the port, and the body of the redirecting location.
constexpr const char* kConfig = R"(%s
daemon off;
worker_processes 1;
pid nginx.pid;
error_log stderr warn;
events { worker_connections 1000; multi_accept on; }
http {
  client_body_temp_path temp;
  fastcgi_temp_path temp;
  proxy_temp_path temp;
  scgi_temp_path temp;
  uwsgi_temp_path temp;
  server_tokens off;
  access_log off;
  keepalive_requests 1000000000;
  keepalive_timeout 1h;
  %s
  server {
    listen 127.0.0.1:%d backlog=4096 deferred;
    location = /readyz { return 200; }
    location / {
      add_header Cache-Control no-store;
      %s
    }
  }
}
)";

// Takes the number of hash buckets. At two for each link, most lookups compare one key.
constexpr const char* kMapSetup = R"(
  map_hash_max_size %d;
  map_hash_bucket_size 512;
  map $uri $destination { include links.map; }
  log_format clicks '$msec $uri $http_x_forwarded_for "$http_referer" "$http_user_agent"';
)";

constexpr std::string_view kMapLocation = R"(
      access_log clicks.log clicks buffer=256k flush=1s;
      if ($destination = "") { return 404; }
      return 302 $destination;
)";

constexpr std::string_view kLuaModules = R"(
load_module /usr/lib/nginx/modules/ndk_http_module.so;
load_module /usr/lib/nginx/modules/ngx_http_lua_module.so;
)";

// Takes Redis's socket. The GET and the HINCRBY run as one script, which costs less than two
// commands, pipelined or not, and still counts no click for an unknown name.
constexpr const char* kLuaSetup = R"(
  init_by_lua_block {
    local redis = require "nginx.redis"
    local pool = {pool_size = 256}
    local script = [[
      local url = redis.call("GET", KEYS[1])
      if url then redis.call("HINCRBY", "clicks", KEYS[1], "1") end
      return url]]
    local digest = ngx.sha1_bin(script):gsub(".", function(byte)
      return string.format("%%02x", byte:byte())
    end)

    package.loaded.follow = function()
      local code = ngx.var.uri:sub(2)
      local client = redis:new()
      assert(client:connect("unix:%s", pool))
      local url = client:evalsha(digest, 1, code) or assert(client:eval(script, 1, code))
      client:set_keepalive(0)
      if url == ngx.null then return ngx.exit(404) end
      return ngx.redirect(url, 302)
    end
  }
)";

constexpr std::string_view kLuaLocation = "content_by_lua_block { package.loaded.follow() }";

Status LaunchNginx(Server& server, std::string_view modules, std::string_view setup,
                   std::string_view location) {
  const Path config = server.folder() / "nginx.conf";
  TERSE_TRY(WriteFile(config, StrFormat(kConfig, modules, setup, server.port(), location)));
  const Command command{.arguments = {kNginxProgram, "-p", server.folder(), "-c", config},
                        .unprivileged = true};
  return server.Launch(command, [&] { return Fetch(server.port(), "/readyz").ok(); }).status();
}

void AppendRedisCommand(std::string& out, std::initializer_list<std::string_view> words) {
  absl::StrAppendFormat(&out, "*%d\r\n", words.size());
  for (const auto word : words) absl::StrAppendFormat(&out, "$%d\r\n%s\r\n", word.size(), word);
}

// With no persistence and a Unix socket, the cheapest way to run it.
Status LaunchRedis(Server& server, const Path& socket) {
  const Command command{.arguments = {kRedisProgram, "--port", "0", "--unixsocket", socket,
                                      "--save", "", "--appendonly", "no"},
                        .unprivileged = true};
  return server.Launch(command, [&] { return std::filesystem::exists(socket); }).status();
}

// The counters exist from the start, so that their table does not grow under measure.
Status FillRedis(const Server& server, const Path& socket, std::span<const Link> links) {
  std::string commands;
  for (const Link& link : links) {
    AppendRedisCommand(commands, {"SET", link.code, link.url});
    AppendRedisCommand(commands, {"HSET", "clicks", link.code, "0"});
  }
  const Path input = server.folder() / "links.resp";
  TERSE_TRY(WriteFile(input, commands));
  return server.RunTool({.arguments = {"redis-cli", "-s", socket, "--pipe"}, .input = input});
}

}  // namespace

StatusOr<std::unique_ptr<Server>> StartNginxMap(Site site, std::span<const Link> links) {
  auto server = std::make_unique<Server>(std::move(site));
  std::string map;
  for (const Link& link : links) absl::StrAppendFormat(&map, "/%s \"%s\";\n", link.code, link.url);
  TERSE_TRY(WriteFile(server->folder() / "links.map", map));
  TERSE_TRY(LaunchNginx(*server, "", StrFormat(kMapSetup, 2 * links.size()), kMapLocation));
  return server;
}

StatusOr<std::unique_ptr<Server>> StartNginxRedis(Site site, std::span<const Link> links) {
  auto server = std::make_unique<Server>(std::move(site));
  const Path socket = server->folder() / "redis.sock";
  TERSE_TRY(LaunchRedis(*server, socket));
  TERSE_TRY(FillRedis(*server, socket, links));
  TERSE_TRY(LaunchNginx(*server, kLuaModules, StrFormat(kLuaSetup, socket.string()), kLuaLocation));
  return server;
}

}  // namespace terse::bench
