/* An example port, for POSIX. Copy it, and put your platform's calls in place of these. */
#ifndef FRAMESCOPE_POSIX_PORT_H
#define FRAMESCOPE_POSIX_PORT_H

#include <framescope_port.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It dials that address or, with `listens`, waits there for `framescope relay`. It has a thread,
 * and the least budget for recording. There is one such port at a time. */
framescope_port posix_port(const char* host, unsigned port, int listens);

#ifdef __cplusplus
}
#endif

#endif
