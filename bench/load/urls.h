// Made-up destinations. Nothing ever fetches them.
#pragma once

#include <cstdint>
#include <string>

#include "load/random.h"

namespace terse::bench {

// An endless series of URLs that average 100 bytes and vary as real ones do: many hosts of skewed
// popularity, slugs from a large vocabulary, ids, random tokens, campaign parameters, and a long
// tail of lengths. None needs escaping in JSON, a header, nginx's configuration or SQL's COPY.
class UrlMaker {
 public:
  explicit UrlMaker(uint64_t seed) : random_(seed) {}

  std::string Next();
  // A host name, chosen as those of the URLs are.
  const std::string& NextHost();

 private:
  void AppendWords(std::string& url, size_t count, char separator);
  void AppendPath(std::string& url, size_t site);
  void AppendTracking(std::string& url);

  Random random_;
};

}  // namespace terse::bench
