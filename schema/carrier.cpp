// OpenSSL reaches the socket through a BIO of ours, since its own would raise SIGPIPE. Asio's TLS
// stream is not used: it sets OpenSSL up when a program loads, and tears it down when it exits.
#include "schema/carrier.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "schema/address.h"

namespace framescope::wire {

struct Carrier::Session {
  explicit Session(const TlsContext& context);

  /// Does one SSL_read_ex or SSL_write_ex.
  template <class Call>
  Step attempt(SocketHandle over, Call call);

  std::unique_ptr<SSL, decltype(&SSL_free)> ssl;
  SocketHandle socket = -1;
  /// The last thing that the socket did.
  Step last;
  bool broken = false;
  std::string pinned;
  std::string host;
  std::string failure;
  bool untrusted = false;
  /// Joins a header to its payload, so that each does not take a record and a packet.
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record{};
};

namespace {

Carrier::Session& session_of(BIO* bio) {
  return *static_cast<Carrier::Session*>(BIO_get_data(bio));
}

int report_to(BIO* bio, Step step, std::size_t* moved) {
  session_of(bio).last = step;
  *moved = step.bytes;
  BIO_clear_retry_flags(bio);
  if (step.outcome == Step::kAwaitInput) BIO_set_retry_read(bio);
  if (step.outcome == Step::kAwaitRoom) BIO_set_retry_write(bio);
  return step.outcome == Step::kMoved ? 1 : 0;
}

const BIO_METHOD* socket_method() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "framescope");
    if (made == nullptr) throw std::bad_alloc();
    BIO_meth_set_read_ex(made, [](BIO* bio, char* room, std::size_t size, std::size_t* moved) {
      return report_to(bio, read_plain(session_of(bio).socket, {room, size}), moved);
    });
    BIO_meth_set_write_ex(
        made, [](BIO* bio, const char* bytes, std::size_t size, std::size_t* moved) {
          const Piece piece{const_cast<char*>(bytes), size};
          return report_to(bio, write_plain(session_of(bio).socket, {&piece, 1}), moved);
        });
    BIO_meth_set_ctrl(
        made, [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
    return made;
  }();
  return method;
}

std::string why_unverified(int error, const std::string& host) {
  const std::string words = X509_verify_cert_error_string(error);
  switch (error) {
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
      return "its certificate is not for " + host;
    case X509_V_ERR_CERT_HAS_EXPIRED:
    case X509_V_ERR_CERT_NOT_YET_VALID:
      return "its certificate is not valid at this machine's date (" + words + ")";
    default:
      return "no trusted CA vouches for its certificate (" + words +
             "); give its fingerprint in FRAMESCOPE_FINGERPRINT, or its CA in FRAMESCOPE_CA_FILE";
  }
}

int verify_server(X509_STORE_CTX* store, void* /*unused*/) noexcept {
  const auto* ssl =
      static_cast<SSL*>(X509_STORE_CTX_get_ex_data(store, SSL_get_ex_data_X509_STORE_CTX_idx()));
  Carrier::Session& session = session_of(SSL_get_rbio(ssl));
  try {
    if (session.pinned.empty()) {
      if (X509_verify_cert(store) == 1) return 1;
      session.failure = why_unverified(X509_STORE_CTX_get_error(store), session.host);
    } else {
      const std::string seen = fingerprint_of(X509_STORE_CTX_get0_cert(store));
      if (seen == session.pinned) return 1;
      X509_STORE_CTX_set_error(store, X509_V_ERR_CERT_REJECTED);
      session.failure =
          "its certificate's fingerprint is " + seen + ", not the pinned " + session.pinned;
    }
  } catch (const std::exception&) {
    return 0;
  }
  session.untrusted = true;
  return 0;
}

}  // namespace

std::string take_tls_error() {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::strerror(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "an unknown error";
}

TlsContext new_tls_context(bool for_server) {
  // A client may be the agent, whose thread still sends while the program's exit handlers run, and
  // which must not load whatever providers the machine's openssl.cnf names.
  if (!for_server) OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT | OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
  TlsContext context(SSL_CTX_new(for_server ? TLS_server_method() : TLS_client_method()),
                     SSL_CTX_free);
  if (!context) throw std::runtime_error("cannot set up TLS: " + take_tls_error());
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(context.get(),
                   SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  SSL_CTX_set_read_ahead(context.get(), 1);
  return context;
}

std::string fingerprint_of(const X509* certificate) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  if (X509_digest(certificate, EVP_sha256(), hash.data(), nullptr) != 1) {
    throw std::runtime_error("cannot hash a certificate: " + take_tls_error());
  }
  std::string digits;
  for (const unsigned char byte : hash) digits += {kHex[byte >> 4U], kHex[byte & 15U]};
  return digits;
}

Trust::Trust(const std::string& fingerprint, const std::string& ca_file)
    : pinned(parse_fingerprint(fingerprint).value_or("")), context(new_tls_context(false)) {
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_cert_verify_callback(context.get(), verify_server, nullptr);
  if (!fingerprint.empty()) {
    if (!pinned.empty()) return;
    throw std::runtime_error("the fingerprint to check it by is not 64 hex digits: " + fingerprint);
  }
  if (ca_file.empty()) {
    trust_system_authorities(context.get());
  } else if (SSL_CTX_load_verify_file(context.get(), ca_file.c_str()) == 1) {
    // The file may hold an intermediate CA, or the server's own certificate.
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context.get()), X509_V_FLAG_PARTIAL_CHAIN);
  } else {
    throw std::runtime_error("cannot read PEM certificates from the CA file " + ca_file + ": " +
                             take_tls_error());
  }
}

Carrier::Session::Session(const TlsContext& context) : ssl(SSL_new(context.get()), SSL_free) {
  BIO* bio = ssl ? BIO_new(socket_method()) : nullptr;
  if (bio == nullptr) throw std::bad_alloc();
  BIO_set_data(bio, this);
  BIO_set_init(bio, 1);
  SSL_set_bio(ssl.get(), bio, bio);
}

template <class Call>
Step Carrier::Session::attempt(SocketHandle over, Call call) {
  socket = over;
  last = {};
  ERR_clear_error();
  std::size_t bytes = 0;
  if (call(&bytes) == 1) return {Step::kMoved, bytes};
  const int error = SSL_get_error(ssl.get(), 0);
  if (error == SSL_ERROR_WANT_READ) return {Step::kAwaitInput};
  if (error == SSL_ERROR_WANT_WRITE) return {Step::kAwaitRoom};
  if (error == SSL_ERROR_ZERO_RETURN) return {Step::kEnded};
  broken = true;
  // A stream that is cut short fools nobody: every message and body states its length.
  if (!untrusted && (last.outcome == Step::kEnded || last.outcome == Step::kFailed)) return last;
  if (failure.empty() && error == SSL_ERROR_SSL) {
    failure = ERR_GET_REASON(ERR_peek_error()) == SSL_R_WRONG_VERSION_NUMBER
                  ? "it does not speak TLS; try http://"
                  : "TLS failed: " + take_tls_error();
  }
  return {Step::kFailed, 0, EPROTO};
}

Carrier::Carrier() = default;
Carrier::~Carrier() = default;

void Carrier::secure_as_server(const TlsContext& context) {
  session_ = std::make_unique<Session>(context);
  SSL_set_accept_state(session_->ssl.get());
}

void Carrier::secure_as_client(const Trust& trust, const std::string& host) {
  session_ = std::make_unique<Session>(trust.context);
  session_->pinned = trust.pinned;
  session_->host = host;
  SSL* ssl = session_->ssl.get();
  SSL_set_connect_state(ssl);
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host.c_str()) == 1) return;
  if (SSL_set1_host(ssl, host.c_str()) != 1 || SSL_set_tlsext_host_name(ssl, host.c_str()) != 1) {
    throw std::runtime_error("TLS cannot name the host " + host);
  }
}

Step Carrier::read(SocketHandle socket, Piece room) {
  if (room.size == 0) return {};
  if (!session_) return read_plain(socket, room);
  return session_->attempt(socket, [&](std::size_t* bytes) {
    return SSL_read_ex(session_->ssl.get(), room.data, room.size, bytes);
  });
}

Step Carrier::write(SocketHandle socket, std::span<const Piece> pieces) {
  if (pieces.empty()) return {};
  if (!session_) return write_plain(socket, pieces);
  auto& record = session_->record;
  std::size_t size = 0;
  for (const Piece& piece : pieces) {
    const std::size_t taken = std::min(piece.size, record.size() - size);
    std::memcpy(record.data() + size, piece.data, taken);
    size += taken;
  }
  return session_->attempt(socket, [&](std::size_t* bytes) {
    return SSL_write_ex(session_->ssl.get(), record.data(), size, bytes);
  });
}

void Carrier::finish(SocketHandle socket) {
  if (!session_ || session_->broken) return;
  session_->socket = socket;
  // A second call would read.
  if (SSL_is_init_finished(session_->ssl.get()) == 1 &&
      (SSL_get_shutdown(session_->ssl.get()) & SSL_SENT_SHUTDOWN) == 0) {
    SSL_shutdown(session_->ssl.get());
  }
}

std::string Carrier::failure() const { return session_ ? session_->failure : ""; }
bool Carrier::is_untrusted() const { return session_ && session_->untrusted; }

}  // namespace framescope::wire
