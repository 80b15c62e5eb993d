// The agent's socket, with options that only Linux has.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>

#include "schema/sockets.h"

namespace framescope::wire {

OpenedSocket open_agent_socket(int family) {
  const int handle = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (handle < 0) return {handle, errno};
  const auto set = [&](int level, int option, int value) {
    setsockopt(handle, level, option, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  // On a slow link, a batch would wait behind megabytes of a capture in the kernel's buffer.
  set(IPPROTO_TCP, TCP_NOTSENT_LOWAT, 256 << 10);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 10);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 5);
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, 30'000);
  return {handle};
}

}  // namespace framescope::wire
