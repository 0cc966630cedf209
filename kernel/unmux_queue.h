/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors
 *
 * The queue: shares one budget per loop turn among any number of connections. Needs unmux.h and
 * unmux_drain.h.
 *
 * Connections are served in rounds, and in one round each may spend as much as one turn's budget.
 * One that wakes with some of that share left goes ahead of the standing backlog, so a quiet
 * connection is served in the next turn. One that has spent its share waits for the next round,
 * however often it wakes, so the backlog cannot starve.
 */
#ifndef UNMUX_QUEUE_H
#define UNMUX_QUEUE_H

#include "unmux_drain.h"

#ifdef UNMUX_PREFIX
#define unmux_queue_wake UNMUX_SYMBOL_(unmux_queue_wake)
#define unmux_queue_remove UNMUX_SYMBOL_(unmux_queue_remove)
#define unmux_queue_turn UNMUX_SYMBOL_(unmux_queue_turn)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One per connection. Zero it and set `context`. While queued it must not move or be freed. */
typedef struct unmux_node {
    void *context; /* passed to the serve function */

    struct unmux_node *next_, *prev_; /* private from here on */
    unmux_budget spent_;
    uint64_t round_;
} unmux_node;

/* One per event loop. Zeroed, it is empty. All of it is private. */
typedef struct unmux_queue {
    unmux_node *woken_, *backlog_, *serving_;
    uint64_t round_;
    bool again_;
} unmux_queue;

/* Reads and drains one connection within the budget, and subtracts what it spent: unmux_drain()
 * does both. UNMUX_YIELDED keeps the connection queued. After any other status it leaves the queue
 * until it is woken. It may wake or remove any node, and free its own once that is removed, but
 * must not start a turn. */
typedef unmux_status unmux_serve(void *context, unmux_budget *budget);

/* Queues a connection that has input, or whose sink has room again. Waking a queued one is
 * harmless, and waking the one being served keeps it queued whatever it returns. O(1). */
void unmux_queue_wake(unmux_queue *queue, unmux_node *node);

/* Takes a connection out of the queue, if it is in it. Call this before freeing the node. O(1). */
void unmux_queue_remove(unmux_queue *queue, unmux_node *node);

/* Serves connections until the budget is spent or none is left. Each visit is O(1), and is charged
 * at least one frame. Returns true if any are still queued: the host must then poll without
 * sleeping and call again, since bytes left in its own buffers raise no readiness event. */
bool unmux_queue_turn(unmux_queue *queue, unmux_budget budget, unmux_serve *serve);

#ifdef __cplusplus
}
#endif

#endif
