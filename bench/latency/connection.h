/* The receiving side of a socket. Every drain is built from these calls and nothing else, so all
 * share one decoder, one sink and one way to read. */
#ifndef LATENCY_CONNECTION_H
#define LATENCY_CONNECTION_H

#include <stdatomic.h>
#include <uv.h>

#include "script.h"
#include "unmux_queue.h"

enum {
    READ_SIZE = 65536 /* libuv's own */
};

typedef struct connection connection;
struct connection {
    unmux_decoder decoder;
    unmux_input in;
    bool dry; /* the last read was short, so the socket had no more */

    /* The sink's place in the script, and what it has counted. */
    const script *script;
    size_t at, frame_left;
    uint64_t worked;
    _Atomic uint64_t frames, bytes;
    uint64_t *answered; /* quiet only: when each of the first `probes` frames arrived */
    size_t probes;

    int fd;
    struct buffer *buffer;
    bool in_memory; /* a late joiner: each read is its whole script */
    bool parked;    /* the consumer has pushed back */
    uv_poll_t poll;
    void (*ready)(connection *c);
    void *state; /* the drain's own */
};

/* Set from outside the loop, which a greedy drain may never return to. */
extern atomic_bool window_closed;

/* Starts polling c->fd. */
void connection_open(connection *c);
void connection_poll(connection *c, bool on);

/* Reads up to READ_SIZE bytes, unless some are left over. Returns whether there are any. */
bool connection_read(connection *c);

/* Drains what has been read. A null budget has no limit. */
unmux_status connection_drain(connection *c, unmux_budget *budget);

/* Reads and drains until the socket is dry, the budget is spent or the sink pushes back. */
unmux_status connection_serve(connection *c, unmux_budget *budget);

/* Leaves it until it is readable or, after UNMUX_BLOCKED, until the consumer has room. */
void connection_rest(connection *c, unmux_status status);

#endif
