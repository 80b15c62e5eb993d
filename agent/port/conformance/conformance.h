/* Tells which parts of a port work. Compile conformance.cpp beside framescope.cpp, and call this on
 * the device, in place of the game. */
#ifndef FRAMESCOPE_CONFORMANCE_H
#define FRAMESCOPE_CONFORMANCE_H

#include <framescope_port.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes a line to the port's log for each part, and returns how many failed. It leaves a short
 * recording with one capture on the server. `options` may be null. */
int framescope_conformance(const framescope_port* port, const framescope_options* options);

/* Records the same small scene, drawn in software, for this long: something to watch and capture
 * before the engine reports anything. Returns 1 if the server has stored it all. */
int framescope_conformance_play(const framescope_port* port, const framescope_options* options,
                                uint32_t seconds);

#ifdef __cplusplus
}
#endif

#endif
