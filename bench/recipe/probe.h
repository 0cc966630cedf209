/* A client that asks a server on loopback for /health at a steady rate, from a process of its own.
 * Each request has its own connection, so a stall neither hides the next nor adds to its wait. */
#ifndef RECIPE_PROBE_H
#define RECIPE_PROBE_H

#include <stdint.h>

uint64_t probe_clock(void);

/* Starts the client, which writes each wait in microseconds, one a line, to the file at `path`.
 * Shut down the writing side of the socket that this returns to stop it. The socket becomes
 * readable once the last request has been answered. */
int probe_start(uint16_t port, const char *path);

#endif
