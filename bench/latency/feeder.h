/* The sending side: keeps the busy sockets full, and probes the quiet one on a fixed schedule. It
 * spins on a core of its own, so it needs nothing from the loop that it measures. */
#ifndef LATENCY_FEEDER_H
#define LATENCY_FEEDER_H

#include "script.h"

typedef struct feed {
    int fd;
    const script *script;
    size_t start;
    uint64_t sent;
} feed;

typedef struct feeder {
    feed quiet, *busy;
    size_t count;
    uint64_t start, end, probe_ns; /* probe n is due at start + n * probe_ns, by uv_hrtime() */
    double capacity;               /* bytes a second to ramp around, or 0 to send all it can */
    int poller;
} feeder;

/* Prepares the sockets and, unless it is to ramp, fills them. */
void feeder_open(feeder *f);
void feeder_run(feeder *f, uint64_t until);

/* In a ramp: the multiple of capacity offered at a time, and the bytes offered by then. */
double feeder_load(const feeder *f, uint64_t time);
double feeder_offered(const feeder *f, uint64_t time);

#endif
