// Sockets and trusted CAs on Windows. Asio has started Winsock before any of this is called.
#include <winsock2.h>
// These need the one above.
#include <mstcpip.h>
#include <wincrypt.h>
#include <ws2tcpip.h>
// OpenSSL undoes the macros of wincrypt.h that clash with its names, so it comes last.
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <array>

#include "schema/sockets.h"

namespace framescope::wire {
namespace {

/// Winsock copies a whole send into the kernel, however large, unless its buffer is full already.
constexpr std::size_t kMostAtOnce = 1U << 20;

Step failed_step(Step::Outcome blocked) {
  const int error = WSAGetLastError();
  return error == WSAEWOULDBLOCK ? Step{blocked} : Step{Step::kFailed, 0, error};
}

}  // namespace

Step read_plain(SocketHandle socket, Piece room) {
  const int got = recv(static_cast<SOCKET>(socket), static_cast<char*>(room.data),
                       static_cast<int>(std::min(room.size, kMostAtOnce)), 0);
  if (got == SOCKET_ERROR) return failed_step(Step::kAwaitInput);
  return {got == 0 ? Step::kEnded : Step::kMoved, static_cast<std::size_t>(got)};
}

Step write_plain(SocketHandle socket, std::span<const Piece> pieces) {
  std::array<WSABUF, kMostPieces> buffers{};
  DWORD count = 0;
  for (std::size_t left = kMostAtOnce; left > 0 && count < std::min(pieces.size(), kMostPieces);
       ++count) {
    const std::size_t size = std::min(pieces[count].size, left);
    buffers[count] = {static_cast<ULONG>(size), static_cast<char*>(pieces[count].data)};
    left -= size;
  }
  DWORD sent = 0;
  if (WSASend(static_cast<SOCKET>(socket), buffers.data(), count, &sent, 0, nullptr, nullptr) !=
      0) {
    return failed_step(Step::kAwaitRoom);
  }
  return {Step::kMoved, sent};
}

void keep_from_children(SocketHandle socket) {
  SetHandleInformation(reinterpret_cast<HANDLE>(socket), HANDLE_FLAG_INHERIT, 0);
}

// Windows allows it unasked. Its SO_REUSEADDR would take the port from a server that is running.
void allow_quick_restart(SocketHandle /*listener*/) {}

OpenedSocket open_agent_socket(int family) {
  const SOCKET handle = WSASocketW(family, SOCK_STREAM, IPPROTO_TCP, nullptr, 0,
                                   WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
  if (handle == INVALID_SOCKET) return {-1, WSAGetLastError()};
  const BOOL on = TRUE;
  setsockopt(handle, IPPROTO_TCP, TCP_NODELAY, reinterpret_cast<const char*>(&on), sizeof on);
  // In milliseconds. Windows sends ten probes.
  tcp_keepalive probes{1, 10'000, 2'000};
  DWORD ignored = 0;
  WSAIoctl(handle, SIO_KEEPALIVE_VALS, &probes, sizeof probes, nullptr, 0, &ignored, nullptr,
           nullptr);
  return {static_cast<SocketHandle>(handle)};
}

// OpenSSL's default paths are those of the machine that built it, where any user may make folders.
void trust_system_authorities(ssl_ctx_st* context) {
  const HCERTSTORE roots = CertOpenSystemStoreW(0, L"ROOT");
  if (roots == nullptr) return;
  for (const CERT_CONTEXT* each = nullptr;
       (each = CertEnumCertificatesInStore(roots, each)) != nullptr;) {
    const unsigned char* bytes = each->pbCertEncoded;
    if (X509* authority = d2i_X509(nullptr, &bytes, static_cast<long>(each->cbCertEncoded))) {
      X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority);
      X509_free(authority);
    }
  }
  CertCloseStore(roots, 0);
  ERR_clear_error();
}

}  // namespace framescope::wire
