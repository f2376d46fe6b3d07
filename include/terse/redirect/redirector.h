// Answers visits to short links.
#pragma once

#include <string>

#include "terse/base/clock.h"
#include "terse/http/handler.h"
#include "terse/links/resolver.h"
#include "terse/redirect/options.h"

namespace terse::redirect {

// Belongs to one event loop, and must outlive the reads that it has started.
class Redirector {
 public:
  Redirector(links::Resolver& resolver, const Options& options, const Clock& clock)
      : resolver_(resolver), lookup_(resolver), options_(options), clock_(clock) {}

  void Handle(const http::Request& request, http::Exchange& exchange);
  // The refusal of a request that is not a visit.
  static std::optional<http::Response> Screen(const http::Request& request);

 private:
  void Answer(const links::Route& route, http::Response& response) const;

  links::Resolver& resolver_;
  links::Resolver::Lookup lookup_;
  const Options options_;
  const Clock& clock_;
  std::string name_buffer_;
};

}  // namespace terse::redirect
