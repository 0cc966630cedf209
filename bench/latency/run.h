/* One run of one drain. */
#ifndef LATENCY_RUN_H
#define LATENCY_RUN_H

#include "result.h"

/* Runs in a new process, so that each run has its own loop and peak memory. With a capacity, in
 * bytes a second, the load ramps around it; with 0 the sockets are kept full. */
result run(const drain *d, const script *load, double capacity);

#endif
