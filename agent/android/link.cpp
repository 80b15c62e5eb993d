// The way to the server: an abstract socket that `adb reverse` carries to a computer. Unlike a
// loopback port, it needs no INTERNET permission.
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <new>

#include "schema/android.h"
#include "transport/stream_link.h"

namespace framescope::core {
namespace {

class ReversedSocket {
 public:
  framescope_byte_stream as_stream() {
    framescope_byte_stream stream{};
    stream.user = this;
    stream.open = [](void* self) { return of(self).open(); };
    stream.send = [](void* self, const void* bytes, std::size_t size) {
      return of(self).send(bytes, size);
    };
    stream.receive = [](void* self, void* room, std::size_t size) {
      return of(self).moved(::recv(of(self).handle_, room, size, 0));
    };
    stream.close = [](void* self) { of(self).close(); };
    stream.error = [](void* self) { return of(self).error_; };
    return stream;
  }

  /// Returns early when there is something to read, or room to write once more.
  void wait(Nanoseconds most) const {
    pollfd wanted{handle_, static_cast<short>(full_ ? POLLIN | POLLOUT : POLLIN), 0};
    poll(&wanted, 1, static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(most).count()));
  }

  static ReversedSocket& of(void* self) { return *static_cast<ReversedSocket*>(self); }

 private:
  int open() {
    close();
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    const std::size_t size =
        wire::kAndroidSocket.copy(address.sun_path + 1, sizeof address.sun_path - 1);
    handle_ = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (handle_ >= 0 && connect(handle_, reinterpret_cast<const sockaddr*>(&address),
                                offsetof(sockaddr_un, sun_path) + 1 + size) == 0) {
      return 1;
    }
    error_ = errno == ECONNREFUSED
                 ? "use framescope run --android, or adb reverse localabstract:framescope tcp:7411"
                 : std::strerror(errno);
    close();
    return -1;
  }

  std::ptrdiff_t send(const void* bytes, std::size_t size) {
    const std::ptrdiff_t sent = moved(::send(handle_, bytes, size, MSG_NOSIGNAL));
    full_ = sent >= 0 && static_cast<std::size_t>(sent) < size;
    return sent;
  }

  std::ptrdiff_t moved(ssize_t result) {
    if (result > 0) return result;
    if (result < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
    error_ = result == 0 ? "adb closed the connection" : std::strerror(errno);
    return -1;
  }

  void close() {
    if (handle_ >= 0) ::close(handle_);
    handle_ = -1;
    full_ = false;
  }

  int handle_ = -1;
  bool full_ = false;
  const char* error_ = "";
};

}  // namespace

Link* open_link(const framescope_options& options) {
  auto* socket = new (std::nothrow) ReversedSocket;
  if (socket == nullptr) return nullptr;
  const auto wait = [](void* self, std::int64_t ns) {
    ReversedSocket::of(self).wait(Nanoseconds(ns));
  };
  const auto finish = [](void* self) { delete &ReversedSocket::of(self); };
  // Wherever it leads, this end is a plain one on the phone's loopback.
  framescope_options plain = options;
  plain.server = "http://127.0.0.1";
  plain.fingerprint = plain.ca_file = nullptr;
  Link* link = transport::open_stream_link({socket->as_stream(), wait, socket, finish}, plain);
  if (link == nullptr) finish(socket);
  return link;
}

}  // namespace framescope::core
