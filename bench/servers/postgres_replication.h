// PostgreSQL's logical replication of the table of links, over a distance.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "host/delay_proxy.h"
#include "servers/postgres.h"

namespace terse::bench {

// What a publisher must be started with.
inline constexpr const char* kPublisherSettings = "wal_level = logical\nmax_wal_senders = 10\n";
// For a subscriber. By default it may wait five seconds before it starts a worker.
inline constexpr const char* kSubscriberSettings = "wal_retrieve_retry_interval = 50ms\n";

// A server whose links others can subscribe to, through a DelayProxy.
class Publisher {
 public:
  static StatusOr<Publisher> Create(std::unique_ptr<Postgres> server);

  Postgres& server() const { return *server_; }

  // Starts the initial copy.
  Status Subscribe(Postgres& subscriber) const;
  // The publisher keeps its changes until ResumeSubscription.
  Status SubscribePaused(Postgres& subscriber) const;
  // Fails unless both have the same rows.
  Status Verify(Postgres& subscriber) const;

 private:
  Status CreateSubscription(Postgres& subscriber, std::string_view options) const;

  std::unique_ptr<Postgres> server_;
  std::unique_ptr<DelayProxy> proxy_;
};

Status ResumeSubscription(Postgres& subscriber);
// Also frees what the publisher keeps for it.
Status DropSubscription(Postgres& subscriber);
// Returns once a query finds `link`.
Status AwaitLink(Postgres& server, const Link& link);

}  // namespace terse::bench
