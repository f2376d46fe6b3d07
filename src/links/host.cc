#include "links/host.h"

#include <array>
#include <cstdint>
#include <optional>

#include "links/idna.h"
#include "links/ip_literal.h"
#include "terse/base/text.h"

namespace terse::links {
namespace {

constexpr size_t kMaxLabelBytes = 63;
constexpr size_t kMaxNameBytes = 253;
constexpr std::string_view kNeverInHost = " #/:<>?@[\\]^|";

// Each byte's form in a canonical name, or zero if it cannot stand in one.
constexpr std::array<char, 256> kNameBytes = [] {
  std::array<char, 256> table{};
  for (int c = '!'; c <= '~'; ++c) table[c] = static_cast<char>(c);
  for (int c = 'A'; c <= 'Z'; ++c) table[c] = static_cast<char>(c - 'A' + 'a');
  for (const uint8_t c : kNeverInHost) table[c] = 0;
  table['%'] = 0;
  return table;
}();

constexpr std::string_view kBadCharacter = "has a character that is not allowed there";
constexpr std::string_view kBadIdn = "is not a valid international domain name";

Status BadHost(std::string_view text, std::string_view fault) {
  return Invalid(StrFormat("the host %s %s", Quote(text), fault));
}

// Puts `name` in lower case. If it has a byte that no name may hold, spoils it and returns false.
bool Fold(std::string& name) {
  for (char& c : name) {
    c = kNameBytes[static_cast<uint8_t>(c)];
    if (c == 0) return false;
  }
  return true;
}

// The slow way to a folded name, for `text` that is percent-encoded or international.
StatusOr<std::string> DecodeName(std::string_view text) {
  std::string decoded;
  AppendPercentDecoded(decoded, text);
  std::optional<std::string> name = DomainToAscii(decoded);
  if (!name) return BadHost(text, kBadIdn);
  if (!Fold(*name)) return BadHost(text, kBadCharacter);
  return *std::move(name);
}

// What is wrong with `name`, which is folded and has no trailing dot.
std::optional<std::string_view> FaultInName(std::string_view name) {
  if (name.size() > kMaxNameBytes) return "is too long for a domain name";
  for (size_t start = 0; start <= name.size();) {
    const std::string_view label = name.substr(start, name.find('.', start) - start);
    if (label.empty()) return "has an empty part before a dot";
    if (label.size() > kMaxLabelBytes) return "has a part that is too long for a domain name";
    if (label.starts_with("xn--") && !IsValidPunycode(label)) return kBadIdn;
    start += label.size() + 1;
  }
  return std::nullopt;
}

StatusOr<std::string> AddressOrError(std::optional<std::string> address, std::string_view text) {
  if (!address) return BadHost(text, "is not a valid IP address");
  return *std::move(address);
}

}  // namespace

StatusOr<std::string> CanonicalHost(std::string_view text) {
  if (text.empty()) return Invalid("the host is missing");
  if (text.starts_with('[')) return AddressOrError(CanonicalIpv6(text), text);
  std::string host(text);
  if (!Fold(host)) {
    TERSE_ASSIGN(host, DecodeName(text));
  }
  std::string_view name = host;
  if (name.ends_with('.')) name.remove_suffix(1);
  if (EndsInNumber(name)) return AddressOrError(CanonicalIpv4(name), text);
  if (const auto fault = FaultInName(name)) return BadHost(text, *fault);
  return host;
}

Status CheckOpaqueHost(std::string_view text) {
  if (text.starts_with('[')) return AddressOrError(CanonicalIpv6(text), text).status();
  if (text.find_first_of(kNeverInHost) == std::string_view::npos) return OkStatus();
  return BadHost(text, kBadCharacter);
}

}  // namespace terse::links
