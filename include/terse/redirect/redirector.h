// Answers visits to short links, and records those that it redirects.
#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "terse/base/clock.h"
#include "terse/clicks/click_service.h"
#include "terse/http/handler.h"
#include "terse/links/resolver.h"
#include "terse/redirect/options.h"

namespace terse::redirect {

// Belongs to one event loop, and must outlive the reads that it has started.
class Redirector {
 public:
  Redirector(links::Resolver& resolver, clicks::ClickService& clicks, Options options,
             const Clock& clock);

  void Handle(const http::Request& request, http::Exchange& exchange);
  // The refusal of a request that is not a visit.
  static std::optional<http::Response> Screen(const http::Request& request);

 private:
  clicks::Visit Describe(const http::Request& request) const;
  void AnswerFromDisk(std::string_view name, const clicks::Visit& visit, http::Responder respond);
  // Returns whether it redirected.
  bool Answer(const links::Route& route, Time now, http::Response& response) const;

  links::Resolver& resolver_;
  links::Resolver::Lookup lookup_;
  const Options options_;
  const Clock& clock_;
  std::string name_buffer_;
  clicks::Recorder& recorder_;
  // The threads that read the disk share a second one, so that the loop's needs no lock.
  std::mutex late_mutex_;
  clicks::Recorder& late_recorder_;
};

}  // namespace terse::redirect
