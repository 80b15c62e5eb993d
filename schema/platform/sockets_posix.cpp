// Sockets and trusted CAs on any POSIX system.
#include <fcntl.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "schema/sockets.h"

namespace framescope::wire {
namespace {

Step step_of(ssize_t result, Step::Outcome blocked) {
  if (result >= 0) return {Step::kMoved, static_cast<std::size_t>(result)};
  return errno == EAGAIN || errno == EINTR ? Step{blocked} : Step{Step::kFailed, 0, errno};
}

}  // namespace

Step read_plain(SocketHandle socket, Piece room) {
  const ssize_t got = recv(static_cast<int>(socket), room.data, room.size, MSG_DONTWAIT);
  return got == 0 ? Step{Step::kEnded} : step_of(got, Step::kAwaitInput);
}

Step write_plain(SocketHandle socket, std::span<const Piece> pieces) {
  std::array<iovec, kMostPieces> vectors{};
  const std::size_t count = std::min(pieces.size(), vectors.size());
  for (std::size_t at = 0; at < count; ++at) vectors[at] = {pieces[at].data, pieces[at].size};
  msghdr message{};
  message.msg_iov = vectors.data();
  message.msg_iovlen = static_cast<decltype(message.msg_iovlen)>(count);
  return step_of(sendmsg(static_cast<int>(socket), &message, MSG_DONTWAIT | MSG_NOSIGNAL),
                 Step::kAwaitRoom);
}

void keep_from_children(SocketHandle socket) {
  fcntl(static_cast<int>(socket), F_SETFD, FD_CLOEXEC);
}

void allow_quick_restart(SocketHandle listener) {
  const int on = 1;
  setsockopt(static_cast<int>(listener), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

void trust_system_authorities(ssl_ctx_st* context) { SSL_CTX_set_default_verify_paths(context); }

}  // namespace framescope::wire
