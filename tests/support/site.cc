#include "support/site.h"

#include <stdexcept>

#include <boost/json/serialize.hpp>

#include "terse/base/text.h"

namespace terse::testing {

Reply Site::CallAs(const std::string& key, HttpRequest request) const {
  request.headers.emplace_back("Authorization", "Bearer " + key);
  return Fetch(request);
}

Reply Site::Click(const std::string& target, Headers headers) const {
  headers.emplace_back("User-Agent", kBrowser);
  return Fetch({"GET", target, "", std::move(headers)});
}

void Site::Settle() const {
  const Reply reply = Call({"POST", "/api/v1/compact"});
  if (reply.status != 200) throw std::runtime_error("cannot settle: " + reply.body);
}

Reply Site::Create(boost::json::object fields, const std::string& query) const {
  fields.emplace("url", "https://example.com/");
  return Call({"POST", "/api/v1/links" + query, boost::json::serialize(fields)});
}

std::string Site::Shorten(boost::json::object fields) const {
  const Reply reply = Create(std::move(fields));
  if (reply.status / 100 != 2) throw std::runtime_error("cannot create a link: " + reply.body);
  return reply.at("/code");
}

Reply Site::Edit(const std::string& code, const boost::json::object& patch) const {
  return Call({"PATCH", LinkPath(code), boost::json::serialize(patch)});
}

std::string Site::Statistic(const std::string& pointer) const {
  return Call({"GET", "/api/v1/status"}).at(pointer);
}

std::string Site::LinkPath(const std::string& code) {
  return "/api/v1/links/" + PercentEncode(code);
}

void Site::Attach(const http::ListenAddress& address, const std::string& data_dir) {
  AttachWithKey(address, std::string(Trim(ReadFile(data_dir + "/admin.key", 1024).value())));
}

void Site::AttachWithKey(const http::ListenAddress& address, std::string admin_key) {
  address_ = address;
  admin_key_ = std::move(admin_key);
}

}  // namespace terse::testing
