/* A byte stream over TCP, with BSD sockets or Winsock, that dials or listens. */
#ifndef FRAMESCOPE_PLATFORM_SOCKETS_H
#define FRAMESCOPE_PLATFORM_SOCKETS_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <framescope_port.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tcp_stream {
  char host[256];
  char port[8];
  int listens;
  /* -1 for none. */
  intptr_t listener;
  intptr_t connection;
  /* Which of the host's addresses to try. */
  unsigned turn;
  char error[400];
} tcp_stream;

/* It does no I/O yet. With `listens`, the host is an address of this machine, or empty for all of
 * its IPv4 ones. Looking up a name can make `open` wait, so give an address where that matters. */
framescope_byte_stream tcp_stream_start(tcp_stream* stream, const char* host, unsigned port,
                                        int listens);
/* Stops listening. */
void tcp_stream_finish(tcp_stream* stream);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
