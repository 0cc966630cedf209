/* The receiving side of a socket. Every drain is built from these calls and nothing else, so all
 * share one decoder, one sink and one way to read. */
#ifndef LATENCY_CONNECTION_H
#define LATENCY_CONNECTION_H

#include <stdatomic.h>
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
    bool dry;            /* the last read was short, so the socket had no more */

    /* The sink's place in the script, and what it has counted. */
    const script *script;
    size_t at, frame_left;
    uint64_t steps, worked; /* a frame's cost, and what comes of it */
    _Atomic uint64_t frames, bytes;
    uint64_t *answered; /* quiet only: when each probe's last frame arrived */
    size_t probes;
    _Atomic size_t answers;

    int fd;
    bool in_memory; /* a late joiner: each read is its whole script */
    bool parked;    /* the consumer has pushed back */
    uv_poll_t poll;
    void (*ready)(connection *c);
    void *state; /* the drain's own */
    void *scrap; /* holds the input, when that is not in a buffer */
};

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

#endif
