// Moves bytes over a non-blocking socket, plain or through TLS, without raising SIGPIPE.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "schema/sockets.h"

struct x509_st;

namespace framescope::wire {

using TlsContext = std::shared_ptr<ssl_ctx_st>;

/// With what every end sets: TLS 1.2 or later, and no renegotiation. Throws std::runtime_error.
TlsContext new_tls_context(bool for_server);
/// Takes the first error that OpenSSL has queued on this thread, in words.
std::string take_tls_error();
/// The certificate's SHA-256, as 64 lower-case hex digits.
std::string fingerprint_of(const x509_st* certificate);

/// Which servers a client believes.
struct Trust {
  /// The one with this fingerprint. With none, those that a CA in the PEM file vouches for, or with
  /// no file one of the system's. Throws std::runtime_error, with a message for the user.
  Trust(const std::string& fingerprint, const std::string& ca_file);

  std::string pinned;
  TlsContext context;
};

/// It is plain until told otherwise. The first reads or writes after that make the handshake, and
/// a client's bytes leave only once it has verified the server.
class Carrier {
 public:
  Carrier();
  ~Carrier();
  Carrier(const Carrier&) = delete;
  Carrier& operator=(const Carrier&) = delete;

  void secure_as_server(const TlsContext& context);
  /// `host` is the name or address that a CA's certificate must be for.
  void secure_as_client(const Trust& trust, const std::string& host);

  Step read(SocketHandle socket, Piece room);
  /// After a wait, it must be given the same bytes again.
  Step write(SocketHandle socket, std::span<const Piece> pieces);
  /// Tells a TLS peer that nothing more will come, if there is room to.
  void finish(SocketHandle socket);

  [[nodiscard]] bool is_secure() const { return session_ != nullptr; }
  /// Why TLS failed, for the user. Empty if it has not, or if the socket under it did.
  [[nodiscard]] std::string failure() const;
  /// Whether that was because the server could not be verified.
  [[nodiscard]] bool is_untrusted() const;

  struct Session;

 private:
  std::unique_ptr<Session> session_;
};

}  // namespace framescope::wire
