/* The receiving side of a socket. Every drain is built from these calls and nothing else, so all
 * share one decoder, one sink and one way to read. */
#ifndef LATENCY_CONNECTION_H
#define LATENCY_CONNECTION_H

#include <stdatomic.h>
#include <sys/queue.h>
#include <uv.h>

#include "script.h"
#include "unmux_pump.h"

enum {
    READ_SIZE = 65536, /* libuv's own */
    SCRAP_SIZE = 2048
};

typedef struct connection connection;
struct connection {
    unmux_connection pump;
    uint64_t reads_left; /* no limit, unless the drain sets one */
    bool thorough;       /* a short read is not enough: it reads until one fails */
    bool dry;            /* the last read showed that the socket had no more */

    /* The sink's place in the script, and what it has counted. */
    const script *script;
    size_t at, frame_left;
    _Atomic uint64_t steps; /* a frame's cost */
    uint64_t worked;        /* and what comes of it */
    _Atomic uint64_t frames, bytes;
    uint64_t *answered; /* if it carries probes: when each probe's last frame arrived */
    size_t probes, probe_frames;
    _Atomic size_t answers;

    int fd;
    bool in_memory; /* a late joiner: each read is its whole script */
    bool request;   /* it is no log, so it needs neither the drain nor the output */
    bool in_line;
    STAILQ_ENTRY(connection) behind;
    uv_poll_t poll;
    void (*ready)(connection *c);
    void *state; /* the drain's own */
    void *scrap; /* holds the input, when that is not in a buffer */
};

/* Connections that wait, first come first served. Each is in at most one line. */
typedef STAILQ_HEAD(line, connection) line;
void line_join(line *l, connection *c);
connection *line_take(line *l); /* or NULL */

/* Set from outside the loop, which a greedy drain may never return to. */
extern atomic_bool window_closed;

/* Starts polling c->fd. */
void connection_open(connection *c);
void connection_poll(connection *c, bool on);

/* Reads and drains until the socket is dry, the reads or the budget are spent, or the sink pushes
 * back. A null budget has no limit. */
unmux_action connection_serve(connection *c, unmux_budget *budget);

/* Leaves it until it is readable or, after UNMUX_WAIT_FOR_SINK, until the consumer has room. */
void connection_rest(connection *c, unmux_action action);

/* Gives the consumer's room to those that have waited longest for it. */
void connections_resume(void);

#endif
