#include "servers/postgres.h"

#include <cstring>
#include <utility>

#include "terse/base/text.h"

namespace terse::bench {
namespace {

// Durable, and otherwise as cheap as it can be made: the data fits in its buffers, checkpoints are
// rare, and nothing is logged for replicas.
constexpr const char* kConfig = R"(
listen_addresses = '127.0.0.1'
port = %d
unix_socket_directories = ''
max_connections = 150
fsync = on
synchronous_commit = on
shared_buffers = 1GB
wal_buffers = 64MB
max_wal_size = 8GB
checkpoint_timeout = 30min
wal_level = minimal
max_wal_senders = 0
plan_cache_mode = force_generic_plan
jit = off
client_min_messages = warning
%s)";

constexpr const char* kSchema = R"(
CREATE TABLE links (
  created_at timestamptz NOT NULL DEFAULT now(),
  code text COLLATE "C" PRIMARY KEY,
  url text NOT NULL)
)";

}  // namespace

Status LastError(const PgConnection& connection) {
  return Unavailable(StrFormat("PostgreSQL: %s", Trim(PQerrorMessage(connection.get()))));
}

StatusOr<PgResult> Checked(const PgConnection& connection, PGresult* result) {
  PgResult owned(result, PQclear);
  if (PQresultStatus(result) == PGRES_FATAL_ERROR) return LastError(connection);
  return owned;
}

Path PostgresProgram(std::string_view name) {
  Path newest;
  std::error_code ignored;
  for (const auto& version : std::filesystem::directory_iterator("/usr/lib/postgresql", ignored)) {
    const Path program = version.path() / "bin" / name;
    if (exists(program) && strverscmp(program.c_str(), newest.c_str()) > 0) newest = program;
  }
  return newest.empty() ? name : newest;
}

StatusOr<std::unique_ptr<Postgres>> Postgres::Start(Site site, std::span<const Link> links,
                                                    std::string_view settings) {
  auto server = std::make_unique<Postgres>(std::move(site));
  TERSE_TRY(server->CreateCluster(settings));
  // SIGQUIT skips the last checkpoint, of data that is about to be removed.
  const Command command{.arguments = {PostgresProgram("postgres"), "-D", "data"},
                        .unprivileged = true,
                        .stop_signal = SIGQUIT};
  TERSE_TRY(server->Launch(command, [&] { return server->Connect().ok(); }).status());
  TERSE_ASSIGN(server->admin_, server->Connect());
  // The index exists during the COPY, so that its pages are as full as after ordinary inserts.
  TERSE_TRY(server->Execute(kSchema).status());
  TERSE_TRY(server->Add(links));
  TERSE_TRY(server->Vacuum());
  return server;
}

Postgres::Postgres(Site site) : Server(std::move(site)), password_(NewSecret()) {}

std::string Postgres::ConnectionString(uint16_t via_port) const {
  return StrFormat(
      "hostaddr=127.0.0.1 port=%d dbname=postgres user=bench password=%s sslmode=disable "
      "gssencmode=disable",
      via_port, password_);
}

StatusOr<PgConnection> Postgres::Connect() const {
  PgConnection connection(PQconnectdb(ConnectionString(port()).c_str()), PQfinish);
  if (PQstatus(connection.get()) != CONNECTION_OK) return LastError(connection);
  return connection;
}

StatusOr<uint64_t> Postgres::CompactedBytes() {
  TERSE_TRY(Execute("VACUUM FULL links").status());
  TERSE_ASSIGN(const PgResult size, Execute("SELECT pg_total_relation_size('links')"));
  return ParseUnsigned(PQgetvalue(size.get(), 0, 0)).value_or(0);
}

Status Postgres::Settle() {
  TERSE_TRY(Execute("CHECKPOINT").status());
  return AwaitQuiet();
}

Status Postgres::CreateCluster(std::string_view settings) {
  TERSE_TRY(WriteFile(folder() / "password", password_));
  TERSE_TRY(RunTool(
      {.arguments = {PostgresProgram("initdb"), "--pgdata=data", "--username=bench", "--auth=md5",
                     "--pwfile=password", "--encoding=UTF8", "--locale=C", "--no-sync"},
       .unprivileged = true}));
  return WriteFile(folder() / "data/postgresql.conf", StrFormat(kConfig, port(), settings));
}

Status Postgres::Add(std::span<const Link> links) {
  return Copy("COPY links (code, url) FROM STDIN", [&]() -> std::string {
    if (links.empty()) return {};
    const Link& link = std::exchange(links, links.subspan(1)).front();
    return link.code + '\t' + link.url + '\n';
  });
}

Status Postgres::Vacuum() {
  TERSE_TRY(Execute("VACUUM ANALYZE links").status());
  return Settle();
}

Status Postgres::Copy(const char* sql, const std::function<std::string()>& next) {
  TERSE_TRY(Execute(sql).status());
  for (std::string text = next(); !text.empty(); text = next()) {
    TERSE_TRY(CheckInterrupt());
    PQputCopyData(admin_.get(), text.data(), static_cast<int>(text.size()));
  }
  PQputCopyEnd(admin_.get(), nullptr);
  return Checked(admin_, PQgetResult(admin_.get())).status();
}

StatusOr<PgResult> Postgres::Execute(const char* sql) {
  TERSE_TRY(CheckInterrupt());
  return Checked(admin_, PQexec(admin_.get(), sql));
}

}  // namespace terse::bench
