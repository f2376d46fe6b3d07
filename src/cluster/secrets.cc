#include "cluster/secrets.h"

#include <sodium.h>

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include "terse/base/files.h"
#include "terse/base/text.h"
#include "terse/base/units.h"
#include "terse/cluster/tls_network.h"

namespace terse::cluster {
namespace {

constexpr size_t kMaxFileBytes = 64 * kKiB;
constexpr size_t kMinSecretLength = 32;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kAdvice =
    "make one with `openssl rand -hex 32`, and give every node the same";

const unsigned char* BytesOf(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::string Derive(std::string_view secret, std::string_view purpose) {
  std::string hash(crypto_auth_hmacsha256_BYTES, '\0');
  crypto_auth_hmacsha256_state state;
  crypto_auth_hmacsha256_init(&state, BytesOf(secret), secret.size());
  crypto_auth_hmacsha256_update(&state, BytesOf(purpose), purpose.size());
  crypto_auth_hmacsha256_final(&state, reinterpret_cast<unsigned char*>(hash.data()));
  return hash;
}

StatusOr<SharedKey> KeyOf(std::string_view secret) {
  // An invisible character would make two files differ that look the same.
  if (!std::ranges::all_of(secret, absl::ascii_isprint)) {
    return Invalid("the secret has a character that is not printable ASCII; save it as plain text");
  }
  if (secret.size() < kMinSecretLength) {
    return Invalid(StrFormat("the secret has %d characters, and needs at least %d; %s",
                             secret.size(), kMinSecretLength, kAdvice));
  }
  const std::string identity = absl::BytesToHexString(Derive(secret, "terse cluster identity"));
  return SharedKey{.identity = std::string(SharedKey::kIdentityPrefix) + identity,
                   .key = Derive(secret, "terse cluster key")};
}

StatusOr<std::vector<SharedKey>> ParseSecrets(std::string_view text, const std::string& path) {
  std::vector<SharedKey> keys;
  size_t number = 0;
  for (std::string_view line : Split(text, '\n')) {
    ++number;
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    line = Trim(line);
    // Otherwise a long comment would be a secret that anyone can guess.
    if (line.empty() || line.starts_with('#')) continue;
    StatusOr<SharedKey> key = KeyOf(line);
    TERSE_TRY(Within(StrFormat("%s:%d", path, number), key.status()));
    keys.push_back(*std::move(key));
  }
  if (!keys.empty()) return keys;
  return Invalid(StrFormat("%s has no secret, only blank lines or # comments; %s", path, kAdvice));
}

}  // namespace

StatusOr<std::vector<SharedKey>> ReadSecrets(const std::string& path) {
  const StatusOr<std::string> text = ReadFile(path, kMaxFileBytes);
  if (absl::IsNotFound(text.status())) {
    return NotFound(StrFormat("the cluster's secret file %s does not exist; %s", path, kAdvice));
  }
  TERSE_TRY(Within("the cluster's secret file", text.status()));
  return ParseSecrets(*text, path);
}

Status CheckSecretFile(const std::string& path) { return ReadSecrets(path).status(); }

}  // namespace terse::cluster
