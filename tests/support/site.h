// A running server as its users reach it, whether in this process or in another.
#pragma once

#include <string>

#include <boost/json/object.hpp>

#include "support/http_client.h"

namespace terse::testing {

inline constexpr const char* kBrowser =
    "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0";

// Each call takes a connection of its own and makes no assertions, so any thread may call.
class Site {
 public:
  // With the admin key.
  Reply Call(HttpRequest request) const { return CallAs(admin_key_, std::move(request)); }
  Reply CallAs(const std::string& key, HttpRequest request) const;
  // Without a key.
  Reply Fetch(const HttpRequest& request) const { return HttpClient(address_).Fetch(request); }
  Reply Visit(const std::string& target) const { return Fetch({"GET", target}); }
  // A person's visit. One with no user agent, as above, is a bot's.
  Reply Click(const std::string& target, Headers headers = {}) const;
  // Returns once every click so far shows and is folded. Throws if that fails.
  void Settle() const;

  // Posts a link, with a URL of example.com unless `fields` has one.
  Reply Create(boost::json::object fields = {}, const std::string& query = "") const;
  // The same, but returns the code, and throws if there is none.
  std::string Shorten(boost::json::object fields = {}) const;
  Reply Edit(const std::string& code, const boost::json::object& patch) const;
  Reply Delete(const std::string& code) const { return Call({"DELETE", LinkPath(code)}); }
  Reply Show(const std::string& code) const { return Call({"GET", LinkPath(code)}); }
  // A value of the status document, such as "/hot_map/hits".
  std::string Statistic(const std::string& pointer) const;

  static std::string LinkPath(const std::string& code);
  const http::ListenAddress& address() const { return address_; }
  const std::string& admin_key() const { return admin_key_; }

 protected:
  // With the key that is in `data_dir`.
  void Attach(const http::ListenAddress& address, const std::string& data_dir);
  void AttachWithKey(const http::ListenAddress& address, std::string admin_key);

 private:
  http::ListenAddress address_;
  std::string admin_key_;
};

}  // namespace terse::testing
