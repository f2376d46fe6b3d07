// TLS 1.3 between holders of a shared key, on bytes in memory. It knows no sockets.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <openssl/ssl.h>

#include "cluster/secrets.h"
#include "terse/base/status.h"

namespace terse::cluster {

// What the sessions of one node share.
struct TlsContext {
  // The first key is offered, and any is accepted.
  static StatusOr<TlsContext> Make(std::vector<SharedKey> keys);

  std::vector<SharedKey> keys;
  std::shared_ptr<SSL_CTX> ssl;
};

// One end of a connection. After any call, TakeOutput may have bytes for the other end.
class TlsSession {
 public:
  enum class Role : uint8_t { kDialler, kAcceptor };

  // `context` must outlive it.
  TlsSession(const TlsContext& context, Role role);
  TlsSession(const TlsSession&) = delete;
  TlsSession& operator=(const TlsSession&) = delete;

  // Whether the other end has proved that it holds a key.
  bool established() const { return established_; }

  // Takes what has arrived, and appends what that says to `plain`. An error ends the session, after
  // what was appended; it is Unauthenticated if the two ends share no key.
  Status Decrypt(std::string_view arrived, std::string& plain);
  // Only once it is established.
  void Encrypt(std::string_view plain);
  std::string TakeOutput();

 private:
  friend struct TlsContext;

  static TlsSession& Of(SSL* ssl) { return *static_cast<TlsSession*>(SSL_get_app_data(ssl)); }
  static int OfferKey(SSL* ssl, const EVP_MD* digest, const unsigned char** identity, size_t* size,
                      SSL_SESSION** session);
  static int FindKey(SSL* ssl, const unsigned char* identity, size_t size, SSL_SESSION** session);

  Status Handshake();
  Status HandshakeFailure() const;

  const TlsContext& context_;
  std::unique_ptr<SSL, decltype(&SSL_free)> ssl_;
  bool established_ = false;
  bool offered_unknown_key_ = false;
};

}  // namespace terse::cluster
