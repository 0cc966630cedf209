/* The sending side: loads the busy sockets, and sends probes on a fixed schedule. It has a core of
 * its own, so it needs nothing from the loop that it measures. Times are uv_hrtime()'s. */
#ifndef LATENCY_FEEDER_H
#define LATENCY_FEEDER_H

#include "traffic.h"

enum {
    QUIET_CONNECTIONS = 100 /* one that took every probe would not be quiet */
};

/* The sending end of one socket. */
typedef struct feed {
    int fd;
    const traffic *traffic;
    size_t start;    /* where in the traffic it began */
    uint64_t sent;   /* bytes that the socket has taken */
    uint64_t goal;   /* `sent`, once the current write is done */
    uint64_t writes; /* how many of the schedule's have begun */
} feed;

/* Probe n is due at start + n * every_ns, and goes to to[n % count]. */
typedef struct series {
    feed *to;
    size_t count; /* 0 for no probes */
    uint64_t every_ns;
    uint64_t frames; /* in each probe */
    uint64_t sent;   /* probes so far */
} series;

typedef struct feeder {
    series quiet;
    series requests;
    uint64_t start;   /* of the probes */
    uint64_t end;     /* of the probes; the load goes on */
    uint64_t late_ns; /* the most that it has been behind with a probe */
    bool sleeps;      /* between probes, to leave its core to a daemon; otherwise it spins */

    /* The load. With no rate and no bursts it has no schedule, and the sockets are kept full. */
    feed *busy;
    size_t count;
    bool starts_full;
    double rate;       /* lines a second, over all busy sockets */
    bool ramp;         /* from `start` to `end`, the rate rises from half to one and a half times */
    uint64_t burst_ns; /* this often, each socket gets 64 KiB */
    uint64_t origin;   /* when the schedule begins */

    uint64_t lines_per_write; /* private from here on */
    int poller;
} feeder;

/* Prepares the sockets, and fills them if they are to start full. */
void feeder_open(feeder *f);
void feeder_run(feeder *f, uint64_t until);

static inline bool feeder_has_schedule(const feeder *f)
{
    return f->rate > 0 || f->burst_ns > 0;
}

/* The schedule: when a busy socket's next write is due, and a step past that write. */
uint64_t feeder_write_due(const feeder *f, size_t index, uint64_t writes);
void feeder_begin_write(const feeder *f, feed *to);

#endif
