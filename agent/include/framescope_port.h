/* What a platform gives the drop-in agent, framescope.cpp: a clock, memory, a byte stream, and
 * perhaps a thread. docs/porting.md goes through it.
 *
 * These functions are in the drop-in alone, and not in the Framescope library. The drop-in calls
 * nothing of the system's but what is given here, and reads no environment variables.
 */
#ifndef FRAMESCOPE_PORT_H
#define FRAMESCOPE_PORT_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include "framescope.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Reliable, ordered bytes in both directions, such as a TCP connection. Only the agent's thread, or
 * whoever calls framescope_pump and framescope_stop, calls these. None may wait. */
typedef struct framescope_byte_stream {
  /* Begins a connection, or carries on with one that is begun. Returns 1 once it is made, 0 if it
   * is not yet, and -1 if it failed. No byte of an earlier connection may turn up in it. */
  int (*open)(void* user);
  /* Each returns how many bytes it moved, from 0 if it would have to wait up to `size`; or -1 once
   * the connection has ended. */
  ptrdiff_t (*send)(void* user, const void* bytes, size_t size);
  ptrdiff_t (*receive)(void* user, void* room, size_t size);
  /* Ends the connection, or the attempt to make one. It comes between any two connections. */
  void (*close)(void* user);
  /* Optional: why the last -1 was returned, for the log. */
  const char* (*error)(void* user);
  void* user;
  /* 0 if `open` dials the server. Otherwise it waits for `framescope relay` to dial the device. */
  int listens;
} framescope_byte_stream;

/* The least that `memory_bytes` may be, and that `capture_bytes` may be unless it is 0. */
#define FRAMESCOPE_PORT_LEAST_BYTES ((size_t)4 << 20)

typedef struct framescope_port {
  size_t struct_size; /* sizeof(framescope_port) */
  void* user;         /* for the functions here; the allocator and the stream have their own */

  /* Nanoseconds since any moment. It never goes back, and is the same on every core. Any thread
   * calls it, a few times for each pass. */
  int64_t (*clock_ns)(void* user);
  /* Optional: nanoseconds since 1970. Without it, the server dates the recording by its arrival. */
  int64_t (*unix_ns)(void* user);

  /* Optional: runs `body(argument)` on a new thread with 128 KiB of stack, and returns 1; or 0 if
   * it cannot. There is one such thread at a time. Without it, the engine calls framescope_pump. */
  int (*thread_start)(void* user, void (*body)(void* argument), void* argument);
  /* These two go with `thread_start`. Without a thread, `sleep_ns` still keeps framescope_stop from
   * spinning. */
  void (*thread_join)(void* user);
  void (*sleep_ns)(void* user, int64_t ns);
  /* Optional: a number for the calling thread, other than 0. Without it, the timeline shows all of
   * the engine's threads as one. */
  uint32_t (*thread_id)(void* user);

  /* Any thread calls it. The agent never holds more of it than the two budgets together. */
  framescope_allocator allocator;
  /* For recording. All of it is taken by framescope_start and framescope_context_open. */
  size_t memory_bytes;
  /* For captures and previews; 0 for none. A capture keeps up to half of what is over 2 MiB. */
  size_t capture_bytes;

  framescope_byte_stream stream;

  /* Optional: shows one line, which has no line end, to the developer. Any thread calls it. */
  void (*log)(void* user, const char* line);
  /* Optional: the system's name and version. It must last as long as the port is used. */
  const char* system;
} framescope_port;

/* Copies the port for framescope_start and framescope_shared, which then run one recording at a
 * time. Call it before either, and while no other thread calls the agent. Returns null, or what is
 * wrong with the port. */
FRAMESCOPE_API const char* framescope_port_set(const framescope_port* port);

/* For a port with no thread: empties the contexts' buffers, and sends and receives what it can
 * without waiting. Call it once a frame, from one thread at a time. With a thread it does nothing.
 */
FRAMESCOPE_API void framescope_pump(framescope_recording* recording);

#ifdef __cplusplus
}
#endif

#ifdef FRAMESCOPE_DISABLE
static inline const char* framescope_no_problem(void) { return NULL; }
#define framescope_port_set(...) \
  FRAMESCOPE_SKIP_FOR(framescope_no_problem(), framescope_port_set(__VA_ARGS__))
#define framescope_pump(...) FRAMESCOPE_SKIP(framescope_pump(__VA_ARGS__))
#endif
/* NOLINTEND(modernize-*) */

#endif
