// Who is asking, and what they may do.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace terse::accounts {

using AccountId = uint64_t;

// The account that every installation starts with.
inline constexpr AccountId kAdminAccount = 0;
inline constexpr std::string_view kAdminHandle = "admin";

// The bits are stored.
enum class Scope : uint8_t { kRead = 1, kWrite = 2, kAdmin = 4 };

struct ScopeName {
  Scope scope;
  std::string_view name;
};
inline constexpr auto kScopeNames = std::to_array<ScopeName>(
    {{Scope::kRead, "read"}, {Scope::kWrite, "write"}, {Scope::kAdmin, "admin"}});

struct Scopes {
  Scopes With(Scope scope) const {
    return {static_cast<uint8_t>(bits | static_cast<uint8_t>(scope))};
  }
  bool Has(Scope scope) const { return (bits & static_cast<uint8_t>(scope)) != 0; }
  bool Allow(Scope scope) const { return Has(scope) || Has(Scope::kAdmin); }

  uint8_t bits = 0;
};

struct Caller {
  static Caller Admin() { return {kAdminAccount, Scopes().With(Scope::kAdmin)}; }

  AccountId account = kAdminAccount;
  Scopes scopes;
};

}  // namespace terse::accounts
