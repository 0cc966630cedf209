/* One run of one strategy. */
#ifndef LATENCY_RUN_H
#define LATENCY_RUN_H

#include "strategy.h"

/* Call it once in a process. Afterwards it prints lines of a name and numbers, and an empty one. */
void run(const strategy *s, const traffic *load);

/* Asks a real daemon for the next container's log, round and round: for all of it, or in a scenario
 * with a warm-up for its new lines. Returns a socket at the start of the body, or exits. */
int daemon_follow(void);

#endif
