/* The sending side: loads the busy sockets, and probes the quiet ones on a fixed schedule. It
 * spins on a core of its own, so it needs nothing from the loop that it measures. */
#ifndef LATENCY_FEEDER_H
#define LATENCY_FEEDER_H

#include "script.h"

enum {
    QUIET_CONNECTIONS = 100, /* one that took every probe would not be quiet */
    BURST_SIZE = 65536
};

typedef struct feed {
    int fd;
    const script *script;
    size_t start;
    uint64_t sent;
} feed;

/* Probe n is due at start + n * probe_ns, by uv_hrtime(). It is message n / quiet_count of the
 * connection quiet[n % quiet_count]. With no capacity and no bursts, busy sockets are kept full. */
typedef struct feeder {
    feed *quiet, *busy;
    size_t quiet_count, count;
    uint64_t start, end, probe_ns, probe_size;
    double capacity;   /* bytes a second to ramp around */
    uint64_t burst_ns; /* from the start, every busy socket gets BURST_SIZE bytes this often */
    uint64_t late_ns;  /* the most that it has been behind with a probe */

    uint64_t probed; /* private from here on */
    int poller;
} feeder;

/* Prepares the sockets, and fills those that are to be kept full. So a host that first reads them
 * at `start` meets every backlog at once, and one that reads earlier has had a warm-up. */
void feeder_open(feeder *f);
void feeder_run(feeder *f, uint64_t until);

/* In a ramp: the multiple of capacity offered at a time, and the bytes offered by then. */
double feeder_load(const feeder *f, uint64_t time);
double feeder_offered(const feeder *f, uint64_t time);

#endif
