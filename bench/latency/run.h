/* One run of one drain. */
#ifndef LATENCY_RUN_H
#define LATENCY_RUN_H

#include "result.h"

/* Runs in a new process, so that each run has its own loop and peak memory. The pace is the
 * offered load in bytes a second, or the middle of a ramp; with 0 the scenario sets the load. */
result run(const drain *d, const script *load, double pace);

#endif
