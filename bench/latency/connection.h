/* The receiving side of a socket. Every strategy is built from these calls and nothing else, so
 * all share one decoder, one sink and one way to read. */
#ifndef LATENCY_CONNECTION_H
#define LATENCY_CONNECTION_H

#include <stdatomic.h>
#include <sys/queue.h>
#include <uv.h>

#include "traffic.h"
#include "unmux_pump.h"

/* A place in a connection's input whose wait is timed. */
typedef struct mark {
    _Atomic uint64_t bytes; /* it is reached once the sink has had this many, or NO_MARK */
    uint64_t due;           /* in nanoseconds after the feeder's start */
    uint64_t reached;       /* by uv_hrtime(), or 0 until then */
} mark;

#define NO_MARK UINT64_MAX

typedef struct connection connection;
struct connection {
    /* For the strategy. */
    void (*ready)(connection *c);
    void *state;
    uint64_t reads_left;     /* each read takes one; no limit, unless the strategy sets it */
    bool reads_until_eagain; /* or else it stops at a short read */
    bool dry;                /* the last read showed that the socket had no more */
    bool listed;             /* it is in a connection_list */

    /* For the sink. */
    const traffic *traffic;
    size_t at;               /* the offset in the traffic that comes next */
    size_t frame_left;       /* bytes of payload that the current frame still has */
    _Atomic uint64_t steps;  /* a line's cost */
    uint64_t worked;         /* the result of that work, which keeps it from being left out */
    _Atomic uint64_t frames; /* delivered so far */
    _Atomic uint64_t bytes;  /* the same, with their headers */
    mark *marks;             /* in order, and ended by NO_MARK */
    mark *_Atomic next_mark;
    bool shares_output; /* it writes to the consumer */

    int fd;
    bool in_memory; /* a late joiner: each read is the whole of its traffic */
    void *leftover; /* holds the pump's input when no read buffer does */
    unmux_connection pump;
    uv_poll_t poll;
    STAILQ_ENTRY(connection) link;
};

/* Connections that wait, first come first served. Each is in at most one list. */
typedef STAILQ_HEAD(connection_list, connection) connection_list;
void list_append(connection_list *list, connection *c);
connection *list_take(connection_list *list); /* or NULL */

/* Set from outside the loop, which a greedy strategy may never return to. */
extern atomic_bool run_over;

/* Starts watching c->fd. */
void connection_open(connection *c);
void connection_watch(connection *c, bool on);

/* Reads and drains until the socket is dry, the reads or the budget are spent, or the sink pushes
 * back. A null budget has no limit. */
unmux_action connection_serve(connection *c, unmux_budget *budget);

/* Has `ready` called when it is readable or, after UNMUX_WAIT_FOR_SINK, when the output has room.
 * Input that was read and not drained does not make it readable. */
void connection_wait(connection *c, unmux_action action);

/* Gives the output's room to those that have waited longest for it. */
void connections_resume(void);

#endif
