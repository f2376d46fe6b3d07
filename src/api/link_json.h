// Links to and from JSON.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "terse/api/api.h"
#include "terse/base/json_writer.h"
#include "terse/links/link.h"

namespace terse::api {

inline constexpr size_t kMaxBatchLinks = 1'000;

// `public_url` is the installation's. Where the body is malformed as a whole, the outer status says
// so; where one link is invalid, that link's does.
StatusOr<std::vector<StatusOr<links::NewLink>>> ParseNewLink(std::string_view body,
                                                             std::string_view public_url);
StatusOr<std::vector<StatusOr<links::NewLink>>> ParseNewLinks(std::string_view body,
                                                              std::string_view public_url);
StatusOr<links::ContentPatch> ParsePatch(std::string_view body);

// Whether `domain` names the installation's.
Status CheckDomain(std::string_view domain, std::string_view public_url);

void WriteLink(JsonWriter& json, const Services& services, const links::Link& link,
               uint64_t clicks);
// Only what names it in a ranking; `clicks` are those of the period.
void WriteTopLink(JsonWriter& json, const Services& services, const links::Link& link,
                  uint64_t clicks);
void WriteDisplacedLink(JsonWriter& json, const Services& services, const links::Link& link);
// With its ETag.
http::Response LinkResponse(int status, const Services& services, const links::Link& link,
                            uint64_t clicks);

inline constexpr size_t kTypicalLinkBytes = 640;

}  // namespace terse::api
