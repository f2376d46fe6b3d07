#include "servers/postgres_replication.h"

namespace terse::bench {
namespace {

StatusOr<std::string> DescribeRows(Postgres& server) {
  TERSE_ASSIGN(const PgResult result, server.Execute("SELECT count(*) || ' rows with digest ' || "
                                                     "sum(hashtext(links::text)) FROM links"));
  return PQgetvalue(result.get(), 0, 0);
}

}  // namespace

StatusOr<Publisher> Publisher::Create(std::unique_ptr<Postgres> server) {
  TERSE_TRY(server->Execute("CREATE PUBLICATION links FOR TABLE links").status());
  Publisher publisher;
  TERSE_ASSIGN(publisher.proxy_, DelayProxy::Start(server->port()));
  publisher.server_ = std::move(server);
  return publisher;
}

Status Publisher::Subscribe(Postgres& subscriber) const {
  return CreateSubscription(subscriber, "copy_data = true");
}

Status Publisher::SubscribePaused(Postgres& subscriber) const {
  return CreateSubscription(subscriber, "copy_data = false, enabled = false");
}

Status Publisher::Verify(Postgres& subscriber) const {
  TERSE_ASSIGN(const std::string sent, DescribeRows(*server_));
  TERSE_ASSIGN(const std::string received, DescribeRows(subscriber));
  if (received == sent) return OkStatus();
  return Invalid(StrFormat("the subscriber has %s, but the publisher %s", received, sent));
}

Status Publisher::CreateSubscription(Postgres& subscriber, std::string_view options) const {
  const std::string sql = StrFormat(
      "CREATE SUBSCRIPTION links CONNECTION '%s' PUBLICATION links WITH (binary = true, %s)",
      server_->ConnectionString(proxy_->port()), options);
  return subscriber.Execute(sql.c_str()).status();
}

Status ResumeSubscription(Postgres& subscriber) {
  return subscriber.Execute("ALTER SUBSCRIPTION links ENABLE").status();
}

Status DropSubscription(Postgres& subscriber) {
  return subscriber.Execute("DROP SUBSCRIPTION links").status();
}

Status AwaitLink(Postgres& server, const Link& link) {
  const std::string sql = StrFormat("SELECT FROM links WHERE code = '%s'", link.code);
  return WaitFor(server.name() + " to catch up", 10min, kCatchUpPoll, [&]() -> StatusOr<bool> {
    TERSE_ASSIGN(const PgResult result, server.Execute(sql.c_str()));
    return PQntuples(result.get()) > 0;
  });
}

}  // namespace terse::bench
