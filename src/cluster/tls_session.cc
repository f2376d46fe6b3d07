#include "cluster/tls_session.h"

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include <openssl/err.h>

namespace terse::cluster {
namespace {

// Unlike AES-GCM, it needs no new keys however long a connection lasts (RFC 8446, 5.5).
constexpr const char* kCipher = "TLS_CHACHA20_POLY1305_SHA256";
constexpr std::array<unsigned char, 2> kCipherId = {0x13, 0x03};

// For calls that fail only when memory has run out.
template <typename Result>
Result Must(Result result) {
  if (!result) throw std::bad_alloc();
  return result;
}

// Leaves the thread's queue of errors empty, as SSL_get_error needs it.
std::string TakeReason() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason == nullptr ? "no reason given" : reason;
}

// OpenSSL takes an external key in the form of a session to resume. Null on failure.
SSL_SESSION* SessionWith(const SharedKey& shared, SSL* ssl) {
  std::unique_ptr<SSL_SESSION, decltype(&SSL_SESSION_free)> session(SSL_SESSION_new(),
                                                                    SSL_SESSION_free);
  const auto* key = reinterpret_cast<const unsigned char*>(shared.key.data());
  const bool made =
      session != nullptr &&
      SSL_SESSION_set1_master_key(session.get(), key, shared.key.size()) == 1 &&
      SSL_SESSION_set_cipher(session.get(), SSL_CIPHER_find(ssl, kCipherId.data())) == 1 &&
      SSL_SESSION_set_protocol_version(session.get(), TLS1_3_VERSION) == 1;
  return made ? session.release() : nullptr;
}

// Of the callbacks that follow the choice of a key, only that for the server's name, which runs
// even if no name was sent, may choose the alert. This one tells the dialler what is wrong.
int RequireKey(SSL* ssl, int* alert, void* /*argument*/) {
  if (SSL_is_server(ssl) == 0 || SSL_session_reused(ssl) == 1) return SSL_TLSEXT_ERR_NOACK;
  *alert = SSL_AD_UNKNOWN_PSK_IDENTITY;
  return SSL_TLSEXT_ERR_ALERT_FATAL;
}

Status NotANode(std::string_view evidence) {
  return Unavailable(StrFormat("this is not the cluster port of a Terse node (%s)", evidence));
}

}  // namespace

StatusOr<TlsContext> TlsContext::Make(std::vector<SharedKey> keys) {
  TlsContext context{.keys = std::move(keys), .ssl = {SSL_CTX_new(TLS_method()), SSL_CTX_free}};
  SSL_CTX* ssl = context.ssl.get();
  if (ssl == nullptr || SSL_CTX_set_min_proto_version(ssl, TLS1_3_VERSION) != 1 ||
      SSL_CTX_set_ciphersuites(ssl, kCipher) != 1 || SSL_CTX_set1_groups_list(ssl, "X25519") != 1 ||
      SSL_CTX_set_num_tickets(ssl, 0) != 1) {
    return Unavailable(StrFormat("cannot set up TLS: %s", TakeReason()));
  }
  // Whatever the system's openssl.cnf says, a secret that leaks must not open recorded traffic.
  SSL_CTX_clear_options(ssl, SSL_OP_ALLOW_NO_DHE_KEX);
  SSL_CTX_set_session_cache_mode(ssl, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_psk_use_session_callback(ssl, TlsSession::OfferKey);
  SSL_CTX_set_psk_find_session_callback(ssl, TlsSession::FindKey);
  SSL_CTX_set_tlsext_servername_callback(ssl, RequireKey);
  return context;
}

TlsSession::TlsSession(const TlsContext& context, Role role)
    : context_(context), ssl_(Must(SSL_new(context.ssl.get())), SSL_free) {
  SSL_set_app_data(ssl_.get(), this);
  SSL_set_bio(ssl_.get(), Must(BIO_new(BIO_s_mem())), Must(BIO_new(BIO_s_mem())));
  if (role == Role::kAcceptor) {
    SSL_set_accept_state(ssl_.get());
  } else {
    SSL_set_verify(ssl_.get(), SSL_VERIFY_PEER, nullptr);  // No authority is trusted.
    SSL_connect(ssl_.get());                               // Writes the greeting.
  }
}

Status TlsSession::Decrypt(std::string_view arrived, std::string& plain) {
  size_t count = 0;
  Must(BIO_write_ex(SSL_get_rbio(ssl_.get()), arrived.data(), arrived.size(), &count));
  if (!established_) TERSE_TRY(Handshake());
  if (!established_) return OkStatus();
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;  // NOLINT(*-member-init): only written to.
  while (SSL_read_ex(ssl_.get(), record.data(), record.size(), &count) == 1) {
    plain.append(record.data(), count);
  }
  if (SSL_get_error(ssl_.get(), 0) == SSL_ERROR_WANT_READ) return OkStatus();
  return Unavailable(StrFormat("the encrypted stream is damaged (%s)", TakeReason()));
}

void TlsSession::Encrypt(std::string_view plain) {
  size_t count = 0;
  // It fails only in a session that has failed, which Decrypt reports.
  if (SSL_write_ex(ssl_.get(), plain.data(), plain.size(), &count) != 1) ERR_clear_error();
}

std::string TlsSession::TakeOutput() {
  BIO* pending = SSL_get_wbio(ssl_.get());
  std::string output(BIO_ctrl_pending(pending), '\0');
  size_t count = 0;
  if (!output.empty()) BIO_read_ex(pending, output.data(), output.size(), &count);
  return output;
}

int TlsSession::OfferKey(SSL* ssl, const EVP_MD* /*digest*/, const unsigned char** identity,
                         size_t* size, SSL_SESSION** session) {
  const SharedKey& first = Of(ssl).context_.keys.front();
  *identity = reinterpret_cast<const unsigned char*>(first.identity.data());
  *size = first.identity.size();
  *session = SessionWith(first, ssl);
  return *session == nullptr ? 0 : 1;
}

int TlsSession::FindKey(SSL* ssl, const unsigned char* identity, size_t size,
                        SSL_SESSION** session) {
  TlsSession& self = Of(ssl);
  const std::string_view offered(reinterpret_cast<const char*>(identity), size);
  const auto found = std::ranges::find(self.context_.keys, offered, &SharedKey::identity);
  const bool known = found != self.context_.keys.end();
  self.offered_unknown_key_ = !known && offered.starts_with(SharedKey::kIdentityPrefix);
  *session = known ? SessionWith(*found, ssl) : nullptr;
  return 1;
}

Status TlsSession::Handshake() {
  const int result = SSL_do_handshake(ssl_.get());
  if (SSL_get_error(ssl_.get(), result) == SSL_ERROR_WANT_READ) return OkStatus();
  if (result != 1) return HandshakeFailure();
  if (SSL_session_reused(ssl_.get()) != 1) return NotANode("it does not use the shared key");
  established_ = true;
  return OkStatus();
}

Status TlsSession::HandshakeFailure() const {
  const int code = ERR_GET_REASON(ERR_peek_error());
  const std::string reason = TakeReason();
  if (offered_unknown_key_) {
    return Unauthenticated(
        "its cluster secret is not accepted; the first in its secret file must be in this node's");
  }
  if (code == SSL_R_TLSV1_ALERT_UNKNOWN_PSK_IDENTITY) {
    return Unauthenticated(
        "the cluster secret is not accepted; the first in this node's secret file must be in that "
        "node's");
  }
  if (code == SSL_R_WRONG_VERSION_NUMBER) return NotANode("no TLS; is it the HTTP port?");
  if (code == SSL_R_CERTIFICATE_VERIFY_FAILED) {
    return NotANode("it has a certificate; a proxy between nodes must pass TLS through");
  }
  return NotANode(reason);
}

}  // namespace terse::cluster
