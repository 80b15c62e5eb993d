/* The port's clock, thread, memory and log. Its stream is TCP. */
#include "port/platform/posix_port.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "transport/platform_sockets.h"

enum { SECOND = 1000000000, STACK_BYTES = 128 << 10 };

static struct {
  pthread_t thread;
  void (*body)(void*);
  void* argument;
  tcp_stream tcp;
} own;

static int64_t read_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (int64_t)time.tv_sec * SECOND + time.tv_nsec;
}

static int64_t clock_ns(void* user) {
  (void)user;
  return read_clock(CLOCK_MONOTONIC);
}

static int64_t unix_ns(void* user) {
  (void)user;
  return read_clock(CLOCK_REALTIME);
}

static void sleep_ns(void* user, int64_t ns) {
  struct timespec left = {(time_t)(ns / SECOND), (long)(ns % SECOND)};
  (void)user;
  while (nanosleep(&left, &left) != 0 && errno == EINTR) {
  }
}

static void* run_body(void* unused) {
  own.body(own.argument);
  return unused;
}

static int thread_start(void* user, void (*body)(void*), void* argument) {
  pthread_attr_t attributes;
  int error;
  (void)user;
  own.body = body;
  own.argument = argument;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  error = pthread_create(&own.thread, &attributes, run_body, NULL);
  pthread_attr_destroy(&attributes);
  return error == 0;
}

static void thread_join(void* user) {
  (void)user;
  pthread_join(own.thread, NULL);
}

static uint32_t thread_id(void* user) {
  static atomic_uint last;
  static _Thread_local uint32_t id;
  (void)user;
  if (id == 0) id = ++last;
  return id;
}

static void* allocate(void* user, size_t bytes) {
  (void)user;
  return malloc(bytes);
}

static void release(void* user, void* memory, size_t bytes) {
  (void)user;
  (void)bytes;
  free(memory);
}

static void log_line(void* user, const char* line) {
  (void)user;
  fprintf(stderr, "%s\n", line);
}

framescope_port posix_port(const char* host, unsigned port, int listens) {
  const framescope_port made = {
      .struct_size = sizeof made,
      .clock_ns = clock_ns,
      .unix_ns = unix_ns,
      .thread_start = thread_start,
      .thread_join = thread_join,
      .sleep_ns = sleep_ns,
      .thread_id = thread_id,
      .allocator = {allocate, release, NULL},
      .memory_bytes = FRAMESCOPE_PORT_LEAST_BYTES,
      .capture_bytes = 16 << 20,
      .stream = tcp_stream_start(&own.tcp, host, port, listens),
      .log = log_line,
      .system = "POSIX",
  };
  return made;
}
