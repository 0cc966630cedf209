/* The sending side: loads the busy sockets, and sends probes on a fixed schedule. It has a core of
 * its own, so it needs nothing from the loop that it measures. */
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

/* Probe n is due at start + n * every_ns, by uv_hrtime(). It is message n / count of the feed
 * to[n % count]. */
typedef struct series {
    feed *to;
    size_t count;
    uint64_t every_ns, frames;
    uint64_t sent;
} series;

/* With no pace and no bursts, busy sockets are kept full. */
typedef struct feeder {
    series quiet, requests;
    feed *busy;
    size_t count; /* 0 if a daemon sends the load */
    uint64_t start, end;
    double pace;      /* bytes a second, over all busy sockets; in a ramp, the middle */
    uint64_t late_ns; /* the most that it has been behind with a probe */

    uint64_t paced_from; /* private from here on */
    size_t write_size;
    int poller;
} feeder;

/* Prepares the sockets, and fills those that are to start full. So a host that first reads them at
 * `start` meets every backlog at once, and one that reads earlier has had a warm-up. */
void feeder_open(feeder *f);
void feeder_run(feeder *f, uint64_t until);

/* The multiple of the pace that is offered at a time, and the bytes offered by then. */
double feeder_load(const feeder *f, uint64_t time);
double feeder_offered(const feeder *f, uint64_t time);

#endif
