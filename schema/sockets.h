// What connections need from the system beyond Asio. It is in platform/.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

struct ssl_ctx_st;

namespace framescope::wire {

/// Wide enough for any system's.
using SocketHandle = std::intptr_t;

struct Piece {
  void* data = nullptr;
  std::size_t size = 0;
};

/// How many pieces one call sends at most.
inline constexpr std::size_t kMostPieces = 16;

/// How far one call got.
struct Step {
  enum Outcome { kMoved, kAwaitInput, kAwaitRoom, kEnded, kFailed };

  Outcome outcome = kMoved;
  std::size_t bytes = 0;
  /// For kFailed: the system's code, or EPROTO if TLS failed.
  int error = 0;
};

/// The socket must be non-blocking. Neither raises SIGPIPE.
Step read_plain(SocketHandle socket, Piece room);
Step write_plain(SocketHandle socket, std::span<const Piece> pieces);

/// So that the programs which this process starts do not hold it open.
void keep_from_children(SocketHandle socket);
/// Lets a server that has just ended have its port again, and no two have it at once.
void allow_quick_restart(SocketHandle listener);

struct OpenedSocket {
  SocketHandle handle = -1;
  /// The system's code, or 0.
  int error = 0;
};

/// A TCP socket that no child can inherit even for a moment, and that gives a silent peer up after
/// about 30 s.
OpenedSocket open_agent_socket(int family);

/// Adds the CAs that the system trusts.
void trust_system_authorities(ssl_ctx_st* context);

}  // namespace framescope::wire
