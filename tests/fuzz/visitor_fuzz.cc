// libFuzzer target for everything that reads a visitor's headers.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

#include "terse/base/text.h"
#include "terse/visitors/agent.h"
#include "terse/visitors/origin.h"

namespace terse::visitors {
namespace {

void Expect(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "This does not hold: " << what << '\n';
  std::abort();
}

void CheckAgent(std::string_view text) {
  static AgentClassifier classifier;
  const Agent agent = classifier.Classify(text);
  Expect(agent.device < 8 && agent.browser < 64 && agent.system < 32, "the numbers fit");
  Expect(classifier.Classify("spider").bot, "a bot is a bot after any agent");
  Expect(classifier.Classify(text.substr(0, kMaxAgentBytes)) == agent, "only the start matters");
}

void CheckNetwork(std::string_view text) {
  const StatusOr<IpNetwork> network = IpNetwork::Parse(text);
  if (!network.ok()) return;
  const StatusOr<IpNetwork> again = IpNetwork::Parse(network->ToString());
  Expect(again.ok() && again->first == network->first && again->prefix_bits == network->prefix_bits,
         "a network reads back the same");
}

void CheckForwarding(std::string_view text) {
  static const std::array proxies = {*IpNetwork::Parse("::/8")};
  const IpAddress visitor = *IpAddress::Parse("2001:db8::1");
  const IpAddress proxy = *IpAddress::Parse("::1");
  const std::string forged = std::string(text) + ", 2001:db8::1";
  Expect(ForwardedClient(proxies, proxy, std::array<std::string_view, 1>{forged}) == visitor,
         "a visitor cannot hide behind what it sends");
  const IpAddress client = ForwardedClient(proxies, proxy, std::array{text});
  const auto names_client = [&](std::string_view entry) {
    return IpAddress::Parse(Trim(entry)) == client;
  };
  Expect(client == IpAddress() || client == proxy ||
             std::ranges::any_of(Split(text, ','), names_client),
         "the visitor is one of the hops");
}

void CheckReferrer(std::string_view text) {
  const std::optional<std::string> host = CanonicalHost(ReferrerHost(text));
  if (!host) return;
  Expect(host->size() <= 253 && PercentEncode(*host, "[:]") == *host, "a host is short and plain");
  Expect(CanonicalHost(ReferrerHost("https://" + *host + "/")) == host, "a host has one form");
}

}  // namespace
}  // namespace terse::visitors

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace terse::visitors;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  CheckNetwork(input);
  CheckForwarding(input);
  // The prefixes take the fuzzer further without a seed corpus.
  for (const std::string prefix : {"", "https://"}) CheckReferrer(prefix + std::string(input));
  for (const std::string prefix : {"", "Mozilla/5.0 (iPad) AppleWebKit/605 GSA/"}) {
    CheckAgent(prefix + std::string(input));
  }
  return 0;
}
