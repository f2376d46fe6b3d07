// PostgreSQL with a plain table of links.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include <libpq-fe.h>

#include "load/links.h"
#include "load/load.h"
#include "servers/server.h"

namespace terse::bench {

using PgConnection = std::unique_ptr<PGconn, decltype(&PQfinish)>;
using PgResult = std::unique_ptr<PGresult, decltype(&PQclear)>;

Status LastError(const PgConnection& connection);
// Takes ownership of `result`, and fails if it reports an error.
StatusOr<PgResult> Checked(const PgConnection& connection, PGresult* result);

// The path of one of the newest installed PostgreSQL's programs.
Path PostgresProgram(std::string_view name);

class Postgres : public Server {
 public:
  // A new cluster that holds `links`, vacuumed and checkpointed. `settings` are further lines of
  // its configuration.
  static StatusOr<std::unique_ptr<Postgres>> Start(Site site, std::span<const Link> links,
                                                   std::string_view settings = {});

  explicit Postgres(Site site);

  // For a client that reaches it at `via_port`.
  std::string ConnectionString(uint16_t via_port) const;
  StatusOr<PgConnection> Connect() const;
  // The rest share one session.
  StatusOr<PgResult> Execute(const char* sql);
  // Runs a COPY FROM STDIN with the text that `next` gives, until that is empty.
  Status Copy(const char* sql, const std::function<std::string()>& next);
  // In one transaction.
  Status Add(std::span<const Link> links);
  // Also analyses the table, and settles.
  Status Vacuum();
  // The table and its index after VACUUM FULL, without the write-ahead log.
  StatusOr<uint64_t> CompactedBytes();
  Status Settle() override;

 private:
  Status CreateCluster(std::string_view settings);

  std::string password_;
  PgConnection admin_{nullptr, PQfinish};
};

// Clients that each run a prepared INSERT of `rows` new links per transaction. Their codes avoid
// those of `taken`.
StatusOr<std::unique_ptr<Load>> Inserts(const Postgres& server, std::span<const Link> taken,
                                        size_t connections, size_t rows);

}  // namespace terse::bench
