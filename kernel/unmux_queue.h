/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors
 *
 * The queue: shares each turn of an event loop among any number of connections. Needs unmux.h and
 * unmux_drain.h.
 *
 * A connection that wakes gets a look of four frames and 2 KiB ahead of the others, so a quiet one
 * is served in the next turn, unless many others woke together with it. One that has more gets up
 * to a turn, and then joins the backlog, which is served in rounds of equal shares. One that has
 * had more than an equal share waits for its round, however often it wakes, and new connections
 * leave part of the loop to the backlog, so nobody starves.
 */
#ifndef UNMUX_QUEUE_H
#define UNMUX_QUEUE_H

#include "unmux_drain.h"

#ifdef UNMUX_PREFIX
#define unmux_queue_wake UNMUX_SYMBOL_(unmux_queue_wake)
#define unmux_queue_remove UNMUX_SYMBOL_(unmux_queue_remove)
#define unmux_queue_pending UNMUX_SYMBOL_(unmux_queue_pending)
#define unmux_queue_turn_for UNMUX_SYMBOL_(unmux_queue_turn_for)
#define unmux_queue_turn UNMUX_SYMBOL_(unmux_queue_turn)
#define unmux_queue_end_turn UNMUX_SYMBOL_(unmux_queue_end_turn)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A turn that is long beside the poll that follows it, and short beside a trip over a network. */
#define UNMUX_TURN_NS 50000

/* One per connection. Zero it and set `context`. While queued it must not move or be freed. */
typedef struct unmux_node {
    void *context; /* passed to the serve function */

    struct unmux_node *next_, *prev_; /* private from here on */
    uint64_t served_, stayed_, floor_;
    uint32_t grant_, looked_;
    bool costly_;
} unmux_node;

/* One per event loop. Zeroed, it is empty. All of it is private. */
typedef struct unmux_queue {
    unmux_node *lists_[3];
    uint64_t credit_[2], fair_;
    size_t count_;
    uintptr_t serving_;
    int list_;
    bool removed_, again_, ended_, newest_[2];
} unmux_queue;

/* Reads and drains one connection within the budget, and subtracts what it spent: unmux_drain()
 * does both. UNMUX_YIELDED keeps the connection queued. After any other status it leaves the queue
 * until it is woken. It may wake or remove any node, and free its own once that is removed, but
 * must not start a turn. */
typedef unmux_status unmux_serve(void *context, unmux_budget *budget);

/* Monotonic nanoseconds; uv_hrtime() fits. */
typedef uint64_t unmux_clock(void);

/* Queues a connection that has input, or whose sink has room again. Waking a queued one is
 * harmless, and waking the one being served keeps it queued whatever it returns. O(1). */
void unmux_queue_wake(unmux_queue *queue, unmux_node *node);

/* Takes a connection out of the queue, if it is in it. Call this before freeing the node. O(1). */
void unmux_queue_remove(unmux_queue *queue, unmux_node *node);

/* Whether any connection is queued. While one is, the host must poll without sleeping and take
 * turns, since bytes left in its own buffers raise no readiness event. */
bool unmux_queue_pending(const unmux_queue *queue);

/* Serves connections until `duration` nanoseconds have passed or none is left, and returns
 * unmux_queue_pending(). A duration of 0 stands for UNMUX_TURN_NS, and one over a second for that.
 *
 * It reads the clock at the start and after each visit, and sizes each connection's budget so that
 * a visit takes about a quarter of a turn more than the smallest would. A turn runs over by its
 * last visit, which is at least one frame, or a look. If even an empty visit takes half a turn,
 * choose a longer one. Each visit is O(1). Work is counted too, so a turn ends, and everyone is
 * served, even if the clock is coarse, stands still or jumps. */
bool unmux_queue_turn_for(unmux_queue *queue, uint64_t duration, unmux_clock *now,
                          unmux_serve *serve);

/* The same for a host with no clock: serves until the budget is spent, and never beyond it. Each
 * visit is charged at least one frame, and a backlog's share of a round is about one budget. A
 * count of 0 stands for UNMUX_TURN_BYTES or UNMUX_TURN_FRAMES. */
bool unmux_queue_turn(unmux_queue *queue, unmux_budget budget, unmux_serve *serve);

/* From a serve function or its sink: makes this visit the turn's last, as when an output that all
 * connections share is full. The host may then sleep until it has room, with connections still
 * queued. Outside a turn it does nothing. */
void unmux_queue_end_turn(unmux_queue *queue);

#ifdef __cplusplus
}
#endif

#endif
