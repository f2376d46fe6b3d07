#include "cluster/host_finder.h"

#include <netdb.h>
#include <nss.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <thread>

#include "terse/base/ip_address.h"
#include "terse/base/threads.h"

namespace terse::cluster {
namespace {

HostFinder::Addresses LookUp(const std::string& host) {
  // These two sources are built in. For any other in nsswitch.conf, a static binary would load the
  // system's module and with it a second C library, which can crash.
  static std::once_flag once;
  std::call_once(once, __nss_configure_lookup, "hosts", "files dns");

  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &wanted, &found); error != 0) {
    return Unavailable(StrFormat("cannot find the host: %s", gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  std::vector<std::string> addresses;
  for (const addrinfo* one = found; one != nullptr; one = one->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    getnameinfo(one->ai_addr, one->ai_addrlen, text.data(), text.size(), nullptr, 0,
                NI_NUMERICHOST);
    addresses.emplace_back(text.data());
  }
  return addresses;
}

}  // namespace

void HostFinder::Find(const std::string& host, Done done) {
  std::vector<Done>& waiting = hosts_[host].waiting;
  waiting.push_back(std::move(done));
  if (waiting.size() > 1) return;
  if (IpAddress::Parse(host)) {
    inbox_->Post([this, host] { Answer(host, std::vector{host}); });
    return;
  }
  std::thread([this, host, inbox = inbox_] {
    BecomeBackgroundThread("cluster-dns");
    inbox->Post([this, host, found = LookUp(host)] { Answer(host, found); });
  }).detach();
}

void HostFinder::Answer(const std::string& host, Addresses addresses) {
  Host& asked = hosts_[host];
  // An address that never answers takes all of a dial's time, so each has its turn to be first.
  if (addresses.ok()) {
    const auto first = static_cast<ptrdiff_t>(asked.answers++ % addresses->size());
    std::ranges::rotate(*addresses, addresses->begin() + first);
  }
  for (Done& done : std::exchange(asked.waiting, {})) done(addresses);
}

}  // namespace terse::cluster
