#include <poll.h>

#include <algorithm>
#include <thread>
#include <vector>

#include "load/urls.h"
#include "servers/postgres.h"
#include "terse/base/text.h"

namespace terse::bench {
namespace {

constexpr const char* kStatement = "add_links";

std::string InsertSql(size_t rows) {
  std::string sql = "INSERT INTO links (code, url) VALUES ";
  for (size_t i = 0; i < rows; ++i)
    absl::StrAppendFormat(&sql, "($%d, $%d),", 2 * i + 1, 2 * i + 2);
  sql.pop_back();
  return sql;
}

// Like HttpLoad, it never sleeps on a socket, so the server does not pay for waking it.
class InsertLoad : public Load {
 public:
  InsertLoad(std::span<const Link> taken, size_t rows) : codes_(taken), rows_(rows) {}

  Status Add(PgConnection connection) {
    PGresult* result =
        PQprepare(connection.get(), kStatement, InsertSql(rows_).c_str(), 0, nullptr);
    TERSE_TRY(Checked(connection, result).status());
    sockets_.push_back({.fd = PQsocket(connection.get()), .events = POLLIN, .revents = 0});
    clients_.push_back({.connection = std::move(connection)});
    return OkStatus();
  }

  StatusOr<uint64_t> Run(Limit limit) override {
    const auto end = SteadyClock::now() + limit.time;
    unsent_ = limit.requests;
    inserted_ = 0;
    Watchdog watchdog;
    do {
      if (poll(sockets_.data(), sockets_.size(), 0) <= 0) std::this_thread::sleep_for(kWritePause);
      TERSE_TRY(Pass());
      const auto now = SteadyClock::now();
      if (now >= end) unsent_ = 0;
      TERSE_TRY(watchdog.Check(now, inserted_));
    } while (std::ranges::any_of(clients_, &Client::busy));
    return inserted_;
  }

 private:
  struct Client {
    PgConnection connection;
    bool busy = false;
  };

  Status Pass() {
    for (size_t i = 0; i < clients_.size(); ++i) {
      if (sockets_[i].revents != 0) TERSE_TRY(Receive(clients_[i]));
      if (!clients_[i].busy && unsent_ > 0) TERSE_TRY(Send(clients_[i]));
    }
    return OkStatus();
  }

  Status Send(Client& client) {
    std::vector<Link> links(rows_);
    std::vector<const char*> values;
    for (Link& link : links) {
      link = {codes_.Next(), urls_.Next()};
      values.insert(values.end(), {link.code.c_str(), link.url.c_str()});
    }
    --unsent_;
    client.busy =
        PQsendQueryPrepared(client.connection.get(), kStatement, static_cast<int>(values.size()),
                            values.data(), nullptr, nullptr, 0) == 1;
    return client.busy ? OkStatus() : LastError(client.connection);
  }

  // A client stays busy until the server is ready for more, which is after the commit.
  Status Receive(Client& client) {
    PGconn* connection = client.connection.get();
    if (PQconsumeInput(connection) == 0) return LastError(client.connection);
    while (client.busy && PQisBusy(connection) == 0) {
      PGresult* next = PQgetResult(connection);
      client.busy = next != nullptr;
      if (!client.busy) break;
      TERSE_ASSIGN(const PgResult result, Checked(client.connection, next));
      if (ParseUnsigned(PQcmdTuples(result.get())) != rows_) {
        return Invalid(StrFormat("expected %d rows, but got %s", rows_, PQcmdStatus(result.get())));
      }
      inserted_ += rows_;
    }
    return OkStatus();
  }

  CodeMaker codes_;
  UrlMaker urls_{kCreatedUrlsSeed};
  size_t rows_;
  std::vector<Client> clients_;
  std::vector<pollfd> sockets_;  // One for each client.
  uint64_t unsent_ = 0;
  uint64_t inserted_ = 0;
};

}  // namespace

StatusOr<std::unique_ptr<Load>> Inserts(const Postgres& server, std::span<const Link> taken,
                                        size_t connections, size_t rows) {
  auto load = std::make_unique<InsertLoad>(taken, rows);
  for (size_t i = 0; i < connections; ++i) {
    TERSE_ASSIGN(PgConnection connection, server.Connect());
    TERSE_TRY(load->Add(std::move(connection)));
  }
  return load;
}

}  // namespace terse::bench
