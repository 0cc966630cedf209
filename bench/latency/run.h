/* One run of one strategy. */
#ifndef LATENCY_RUN_H
#define LATENCY_RUN_H

#include "result.h"

/* Runs in a new process, so that each run has its own loop and peak memory. The rate is in lines a
 * second, and is the middle of a ramp; with 0 the scenario sets the load. */
result run(const strategy *s, const traffic *load, double rate);

#endif
