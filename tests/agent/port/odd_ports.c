/* The POSIX port with the oddity that $ODDITY names: most are mistakes that a porter could make.
 * The agent may not reach malloc or new here, but through the port's allocator. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "posix_port.h"

static framescope_port sound;

static void* refuse_heap(void) {
  fputs("the agent allocated behind the port's back\n", stderr);
  abort();
}

void* __real_malloc(size_t bytes);
void* __wrap_malloc(size_t bytes) { return (void)bytes, refuse_heap(); }
void* __wrap__Znwm(size_t bytes) { return (void)bytes, refuse_heap(); }
void* __wrap__Znam(size_t bytes) { return (void)bytes, refuse_heap(); }

static void* allocate(void* user, size_t bytes) { return (void)user, __real_malloc(bytes); }

static void* allocate_askew(void* user, size_t bytes) {
  return (char*)allocate(user, bytes + 4) + 4;
}

static void release_askew(void* user, void* memory, size_t bytes) {
  sound.allocator.release(user, (char*)memory - 4, bytes);
}

/* As from a pool that never takes memory back. */
static void* allocate_once(void* user, size_t bytes) {
  static size_t given;
  return (given += bytes) > (24U << 20) ? NULL : allocate(user, bytes);
}

static int64_t clock_in_microseconds(void* user) { return sound.clock_ns(user) / 1000; }
static int64_t clock_that_wraps(void* user) { return sound.clock_ns(user) & 0xfffff; }
static int64_t clock_in_jiffies(void* user) { return sound.clock_ns(user) / 10000000 * 10000000; }

static int start_in_place(void* user, void (*body)(void*), void* argument) {
  body(argument);
  return (void)user, 1;
}

static void join_nothing(void* user) { (void)user; }

/* These two move a few bytes at a time, and often none, which is allowed. */
static size_t trickle(size_t size) {
  static uint32_t random = 1;
  random = random * 1664525 + 1013904223;
  const size_t most = random >> 30 == 0 ? 0 : 1 + (random >> 8) % 700;
  return size < most ? size : most;
}

static ptrdiff_t send_trickle(void* user, const void* bytes, size_t size) {
  return (size = trickle(size)) == 0 ? 0 : sound.stream.send(user, bytes, size);
}

static ptrdiff_t receive_trickle(void* user, void* room, size_t size) {
  return (size = trickle(size)) == 0 ? 0 : sound.stream.receive(user, room, size);
}

static ptrdiff_t send_and_overstate(void* user, const void* bytes, size_t size) {
  const ptrdiff_t sent = sound.stream.send(user, bytes, size < 4096 ? size : 4096);
  return sent > 0 ? (ptrdiff_t)size : sent;
}

static ptrdiff_t receive_without_zeros(void* user, void* room, size_t size) {
  const ptrdiff_t count = sound.stream.receive(user, room, size);
  for (ptrdiff_t index = 0; index < count; ++index) {
    if (((char*)room)[index] == 0) ((char*)room)[index] = ' ';
  }
  return count;
}

static ptrdiff_t receive_slowly(void* user, void* room, size_t size) {
  sound.sleep_ns(NULL, 50000000);
  return sound.stream.receive(user, room, size);
}

static ptrdiff_t receive_as_recv(void* user, void* room, size_t size) {
  const ptrdiff_t count = sound.stream.receive(user, room, size);
  return count == 0 ? -1 : count;
}

static int is(const char* oddity) {
  const char* chosen = getenv("ODDITY");
  return chosen != NULL && strcmp(chosen, oddity) == 0;
}

framescope_port odd_port(const char* host, unsigned number, int listens) {
  framescope_port port = sound = posix_port(host, number, listens);
  port.allocator.allocate = allocate;
  if (getenv("MEMORY_MIB") != NULL)
    port.memory_bytes = strtoul(getenv("MEMORY_MIB"), NULL, 10) << 20;
  if (is("trickles")) {
    port.stream.send = send_trickle;
    port.stream.receive = receive_trickle;
  }
  if (is("has no close")) port.stream.close = NULL;
  if (is("counts microseconds")) port.clock_ns = clock_in_microseconds;
  if (is("has a clock that wraps")) port.clock_ns = clock_that_wraps;
  if (is("has a coarse clock")) port.clock_ns = clock_in_jiffies;
  if (is("misaligns memory")) {
    port.allocator.allocate = allocate_askew;
    port.allocator.release = release_askew;
  }
  if (is("never reuses memory")) port.allocator.allocate = allocate_once;
  if (is("runs its thread in place")) port.thread_start = start_in_place;
  if (is("does not join")) port.thread_join = join_nothing;
  if (is("overstates what it sent")) port.stream.send = send_and_overstate;
  if (is("changes bytes")) port.stream.receive = receive_without_zeros;
  if (is("waits to receive")) port.stream.receive = receive_slowly;
  if (is("takes a quiet stream for a closed one")) port.stream.receive = receive_as_recv;
  return port;
}
