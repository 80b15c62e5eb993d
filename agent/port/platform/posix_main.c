/* Runs the conformance program on the POSIX port. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "port/conformance/conformance.h"
#include "port/platform/posix_port.h"

static int usage(void) {
  fputs(
      "usage: conformance [--listen] [--bare] [--play SECONDS] HOST PORT\n"
      "  --listen  wait at that address for `framescope relay`, in place of dialling a server\n"
      "  --bare    leave out all that is optional: the thread, sleeping and the date\n"
      "  --play    draw the scene for that long, to watch and capture, in place of the checks\n"
      "A server that is dialled is sent $FRAMESCOPE_TOKEN.\n",
      stderr);
  return 2;
}

/* 0 unless it is a whole number from 1 to `most`. */
static unsigned read_number(const char* text, unsigned most) {
  char* end = NULL;
  const unsigned long number = strtoul(text, &end, 10);
  return *end == '\0' && number <= most ? (unsigned)number : 0;
}

int main(int count, char** words) {
  int listens = 0;
  int bare = 0;
  unsigned seconds = 0;
  int at = 1;
  for (; at < count - 2; ++at) {
    if (strcmp(words[at], "--listen") == 0) {
      listens = 1;
    } else if (strcmp(words[at], "--bare") == 0) {
      bare = 1;
    } else if (strcmp(words[at], "--play") == 0) {
      seconds = read_number(words[++at], 86400);
      if (seconds == 0) return usage();
    } else {
      return usage();
    }
  }
  const unsigned number = at == count - 2 ? read_number(words[at + 1], 65535) : 0;
  if (number == 0) return usage();

  framescope_port port = posix_port(words[at], number, listens);
  if (bare) {
    port.thread_start = NULL;
    port.sleep_ns = NULL;
    port.thread_id = NULL;
    port.unix_ns = NULL;
  }
  char server[300];
  snprintf(server, sizeof server, strchr(words[at], ':') ? "http://[%s]:%u" : "http://%s:%u",
           words[at], number);
  const framescope_options options = {
      .struct_size = sizeof options, .server = server, .token = getenv("FRAMESCOPE_TOKEN")};
  if (seconds > 0) return framescope_conformance_play(&port, &options, seconds) ? 0 : 1;
  return framescope_conformance(&port, &options) == 0 ? 0 : 1;
}
