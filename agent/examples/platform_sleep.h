/* A pause for the examples in C. MinGW and macOS have no <threads.h>. */
#ifndef FRAMESCOPE_EXAMPLE_SLEEP_H
#define FRAMESCOPE_EXAMPLE_SLEEP_H

#ifdef _WIN32
#include <windows.h>

static void sleep_ms(long milliseconds) { Sleep((DWORD)milliseconds); }
#else
#include <time.h>

static void sleep_ms(long milliseconds) {
  const struct timespec time = {milliseconds / 1000, milliseconds % 1000 * 1000000};
  nanosleep(&time, NULL);
}
#endif

#endif
