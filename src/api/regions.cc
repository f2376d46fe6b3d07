#include "api/regions.h"

#include <utility>

#include "api/held_request.h"

namespace terse::api {
namespace {

using cluster::Phase;

class Relay final : public http::Exchange {
 public:
  explicit Relay(http::Responder respond) : respond_(std::move(respond)) {}

  http::Response& response() override { return response_; }
  http::Responder Defer() override { return std::exchange(respond_, nullptr); }
  void Finish() {
    if (respond_) respond_(std::move(response_));
  }

 private:
  http::Responder respond_;
  http::Response response_;
};

void Forward(const Call& call, bool add_replica_ack) {
  http::Request request = call.request;
  const std::string query = StrFormat("ack=replica&%s", request.query);
  if (add_replica_ack) request.query = query;
  call.services.cluster->Forward(Hold(request), [respond = call.exchange.Defer()](
                                                    StatusOr<std::string> reply) mutable {
    if (!reply.ok()) return respond(http::Problem(reply.status()));
    std::optional<http::Response> response = DecodeResponse(*reply);
    respond(response ? *std::move(response) : http::Problem(502, "a region's reply is malformed"));
  });
}

Status Removed() {
  return Unavailable("this node was removed from the cluster, and takes no writes");
}

// A node that is removed hands over the writes that it has committed by then, and no others.
http::Responder OnceSafe(cluster::Cluster& cluster, store::Ack ack, http::Responder respond) {
  return [&cluster, ack, respond = std::move(respond)](http::Response response) mutable {
    if (response.status >= 300) return respond(std::move(response));
    if (cluster.phase() == Phase::kRemoved) return respond(http::Problem(Removed()));
    if (ack != store::Ack::kReplica) return respond(std::move(response));
    cluster.AwaitReplica([respond = std::move(respond),
                          response = std::move(response)](const Status& replicated) mutable {
      respond(replicated.ok() ? std::move(response) : http::Problem(replicated));
    });
  };
}

}  // namespace

Status CheckPhase(const Services& services, Route::Needs needs) {
  const Phase phase = services.cluster != nullptr ? services.cluster->phase() : Phase::kReady;
  if (phase == Phase::kEmpty && needs != Route::Needs::kNothing) {
    return Unavailable("this node has no data yet; `terse cluster status` says what it waits for");
  }
  if (phase == Phase::kRemoved && needs == Route::Needs::kRegion) return Removed();
  return OkStatus();
}

Status RunWrite(const Route& route, Call& call) {
  cluster::Cluster* cluster = call.services.cluster;
  TERSE_ASSIGN(const std::optional<store::Ack> asked, call.ReadAck());
  const store::Ack ack = asked.value_or(call.services.default_ack);
  if (ack == store::Ack::kReplica && (cluster == nullptr || !cluster->has_replicas())) {
    return Invalid("ack: replica needs a second region, and this node has none");
  }
  if (cluster == nullptr) return route.handle(call);
  if (!cluster->self().slot) {
    Forward(call, /*add_replica_ack=*/!asked && ack == store::Ack::kReplica);
    return OkStatus();
  }
  RunInto(OnceSafe(*cluster, ack, call.exchange.Defer()), [&](http::Exchange& exchange) {
    Call relayed{call.services, call.request, exchange, call.caller, call.parameter, call.query};
    if (const Status ran = route.handle(relayed); !ran.ok())
      exchange.response() = http::Problem(ran);
  });
  return OkStatus();
}

void RunInto(http::Responder respond, absl::FunctionRef<void(http::Exchange&)> run) {
  Relay relay(std::move(respond));
  run(relay);
  relay.Finish();
}

}  // namespace terse::api
