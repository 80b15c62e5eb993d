/* Every socket is non-blocking. A connection that is being made is polled for its outcome. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "transport/platform_sockets.h"

#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>

typedef SOCKET tcp_socket;
typedef int tcp_size;

static int last_error(void) { return WSAGetLastError(); }
static int must_wait(int error) { return error == WSAEWOULDBLOCK; }
static void close_socket(tcp_socket handle) { closesocket(handle); }

static const char* error_text(int error, char* room, unsigned size) {
  const DWORD how =
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
  DWORD length = FormatMessageA(how, NULL, (DWORD)error, 0, room, size, NULL);
  while (length > 0 && (room[length - 1] == ' ' || room[length - 1] == '.')) room[--length] = 0;
  if (length == 0) snprintf(room, size, "error %d", error);
  return room;
}

static void make_private(tcp_socket handle) {
  u_long on = 1;
  ioctlsocket(handle, FIONBIO, &on);
  SetHandleInformation((HANDLE)handle, HANDLE_FLAG_INHERIT, 0);
}

static int has_outcome(tcp_socket handle) {
  fd_set made = {1, {handle}};
  fd_set failed = made;
  struct timeval at_once = {0, 0};
  return select(0, NULL, &made, &failed, &at_once) > 0;
}
#else
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

typedef int tcp_socket;
typedef size_t tcp_size;

static int last_error(void) { return errno; }
static int must_wait(int error) {
  return error == EAGAIN || error == EINPROGRESS || error == EINTR;
}

/* A forked child may hold the socket too, so closing it would not be enough. */
static void close_socket(tcp_socket handle) {
  shutdown(handle, SHUT_RDWR);
  close(handle);
}

static const char* error_text(int error, char* room, unsigned size) {
  snprintf(room, size, "%s", strerror(error));
  return room;
}

static void make_private(tcp_socket handle) {
  fcntl(handle, F_SETFL, O_NONBLOCK);
  fcntl(handle, F_SETFD, FD_CLOEXEC);
}

static int has_outcome(tcp_socket handle) {
  struct pollfd wish = {handle, POLLOUT, 0};
  return poll(&wish, 1, 0) > 0;
}
#endif

#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0
#endif

static int fail_for(tcp_stream* stream, const char* cause) {
  snprintf(stream->error, sizeof stream->error, "%s%s:%s: %s",
           stream->listens ? "listening on " : "", stream->host, stream->port, cause);
  return -1;
}

static int fail_with(tcp_stream* stream, int error) {
  char room[112];
  return fail_for(stream, error_text(error, room, sizeof room));
}

static void set_option(tcp_socket handle, int level, int option, int value) {
  setsockopt(handle, level, option, (const char*)&value, sizeof value);
}

static void tune(tcp_socket handle) {
  make_private(handle);
  set_option(handle, IPPROTO_TCP, TCP_NODELAY, 1);
#ifdef TCP_NOTSENT_LOWAT
  /* On a slow link, a batch would wait behind megabytes of a capture in the kernel's buffer. */
  set_option(handle, IPPROTO_TCP, TCP_NOTSENT_LOWAT, 256 << 10);
#endif
#ifdef SO_NOSIGPIPE
  set_option(handle, SOL_SOCKET, SO_NOSIGPIPE, 1);
#endif
}

/* Makes a socket that listens, or has begun to connect. Returns it, or -1. */
static intptr_t begin_at(tcp_stream* stream, const struct addrinfo* at) {
  const tcp_socket handle = socket(at->ai_family, SOCK_STREAM, 0);
  int failed;
  if ((intptr_t)handle == -1) return fail_with(stream, last_error());
  tune(handle);
  if (stream->listens) {
#ifndef _WIN32 /* where this would let another program take the port */
    set_option(handle, SOL_SOCKET, SO_REUSEADDR, 1);
#endif
    /* A short queue, since all but the newest in it are from relays that gave up. */
    failed = bind(handle, at->ai_addr, (socklen_t)at->ai_addrlen) != 0 || listen(handle, 1) != 0;
  } else {
    failed =
        connect(handle, at->ai_addr, (socklen_t)at->ai_addrlen) != 0 && !must_wait(last_error());
  }
  if (!failed) return (intptr_t)handle;
  fail_with(stream, last_error());
  close_socket(handle);
  ++stream->turn;
  return -1;
}

static intptr_t begin(tcp_stream* stream) {
  struct addrinfo wish;
  struct addrinfo* found = NULL;
  const struct addrinfo* at;
  unsigned turn;
  intptr_t handle;
  memset(&wish, 0, sizeof wish);
  wish.ai_socktype = SOCK_STREAM;
  if (getaddrinfo(stream->host, stream->port, &wish, &found) != 0) {
    return fail_for(stream, "no such host is known");
  }
  for (at = found, turn = stream->turn; turn > 0 && at != NULL; --turn) at = at->ai_next;
  if (at == NULL) stream->turn = 0;
  handle = begin_at(stream, at != NULL ? at : found);
  freeaddrinfo(found);
  return handle;
}

static int take_call(tcp_stream* stream) {
  if (stream->listener == -1) stream->listener = begin(stream);
  if (stream->listener == -1) return -1;
  stream->connection = (intptr_t)accept((tcp_socket)stream->listener, NULL, NULL);
  if (stream->connection == -1)
    return must_wait(last_error()) ? 0 : fail_with(stream, last_error());
  tune((tcp_socket)stream->connection);
  return 1;
}

static int dial(tcp_stream* stream) {
  int error = 0;
  socklen_t size = sizeof error;
  if (stream->connection == -1) {
    stream->connection = begin(stream);
    if (stream->connection == -1) return -1;
    /* Unless this attempt succeeds, the next is to another address. */
    ++stream->turn;
  }
  if (!has_outcome((tcp_socket)stream->connection)) return 0;
  getsockopt((tcp_socket)stream->connection, SOL_SOCKET, SO_ERROR, (char*)&error, &size);
  if (error != 0) return fail_with(stream, error);
  --stream->turn;
  return 1;
}

static int tcp_open(void* user) {
  tcp_stream* stream = (tcp_stream*)user;
  return stream->listens ? take_call(stream) : dial(stream);
}

static ptrdiff_t outcome(tcp_stream* stream, ptrdiff_t moved) {
  if (moved >= 0) return moved;
  return must_wait(last_error()) ? 0 : fail_with(stream, last_error());
}

static ptrdiff_t tcp_send(void* user, const void* bytes, size_t size) {
  tcp_stream* stream = (tcp_stream*)user;
  const tcp_socket handle = (tcp_socket)stream->connection;
  return outcome(stream, send(handle, (const char*)bytes, (tcp_size)size, MSG_NOSIGNAL));
}

static ptrdiff_t tcp_receive(void* user, void* room, size_t size) {
  tcp_stream* stream = (tcp_stream*)user;
  const ptrdiff_t moved = recv((tcp_socket)stream->connection, (char*)room, (tcp_size)size, 0);
  return moved == 0 ? fail_for(stream, "the other end closed the connection")
                    : outcome(stream, moved);
}

static void tcp_close(void* user) {
  tcp_stream* stream = (tcp_stream*)user;
  if (stream->connection != -1) close_socket((tcp_socket)stream->connection);
  stream->connection = -1;
}

static const char* tcp_error(void* user) { return ((tcp_stream*)user)->error; }

framescope_byte_stream tcp_stream_start(tcp_stream* stream, const char* host, unsigned port,
                                        int listens) {
  const framescope_byte_stream made = {tcp_open,  tcp_send, tcp_receive, tcp_close,
                                       tcp_error, stream,   listens};
#ifdef _WIN32
  WSADATA version;
  WSAStartup(MAKEWORD(2, 2), &version);
#endif
  memset(stream, 0, sizeof *stream);
  snprintf(stream->host, sizeof stream->host, "%s", *host != '\0' ? host : "0.0.0.0");
  snprintf(stream->port, sizeof stream->port, "%u", port & 0xffff);
  stream->listens = listens;
  stream->listener = stream->connection = -1;
  return made;
}

void tcp_stream_finish(tcp_stream* stream) {
  tcp_close(stream);
  if (stream->listener != -1) close_socket((tcp_socket)stream->listener);
  stream->listener = -1;
#ifdef _WIN32
  WSACleanup();
#endif
}
