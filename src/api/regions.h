// What a cluster adds around the routes, so that none of them need know of it.
#pragma once

#include <absl/functional/function_ref.h>

#include "api/call.h"
#include "api/routes.h"

namespace terse::api {

// Why this node cannot serve a route now, if it cannot.
Status CheckPhase(const Services& services, Route::Needs needs);

// Runs a write: through a region if this is an edge, and with its answer held back for
// `ack=replica`.
Status RunWrite(const Route& route, Call& call);

// Lets `run` answer through an exchange, and hands that answer to `respond`.
void RunInto(http::Responder respond, absl::FunctionRef<void(http::Exchange&)> run);

// Whether an answer says that something is missing, which may only be too new to have arrived.
inline bool MayBeEarly(const http::Response& response) {
  return response.status == 401 || response.status == 404 || response.status == 412;
}

}  // namespace terse::api
