// Answers visits to short links, and records those that it redirects.
#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "terse/base/clock.h"
#include "terse/clicks/click_service.h"
#include "terse/cluster/cluster.h"
#include "terse/http/handler.h"
#include "terse/links/resolver.h"
#include "terse/redirect/options.h"

namespace terse::redirect {

// Belongs to one event loop, and must outlive the reads that it has started.
class Redirector {
 public:
  // `cluster` is null on a single node.
  Redirector(links::Resolver& resolver, clicks::ClickService& clicks, cluster::Cluster* cluster,
             Options options, const Clock& clock);

  void Handle(const http::Request& request, http::Exchange& exchange);
  // The refusal of a request that is not a visit.
  static std::optional<http::Response> Screen(const http::Request& request);

 private:
  struct Waiting;

  clicks::Visit Describe(const http::Request& request) const;
  // Whether another region may have a newer answer for the name, where this one's is to refuse it.
  bool IsDoubtful(std::string_view name, const links::Route& route, Time now) const;
  void Load(Waiting waiting, bool caught_up);
  void CatchUp(Waiting waiting);
  void Finish(Waiting& waiting, const StatusOr<links::Route>& route);
  // Returns whether it redirected.
  bool Answer(const links::Route& route, Time now, http::Response& response) const;

  links::Resolver& resolver_;
  links::Resolver::Lookup lookup_;
  cluster::Cluster* const cluster_;
  const Options options_;
  const Clock& clock_;
  std::string name_buffer_;
  clicks::Recorder& recorder_;
  // The threads that read the disk share a second one, so that the loop's needs no lock.
  std::mutex late_mutex_;
  clicks::Recorder& late_recorder_;
};

}  // namespace terse::redirect
