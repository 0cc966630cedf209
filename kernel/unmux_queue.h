/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors
 *
 * The queue: shares each turn of an event loop among any number of connections. Needs unmux.h and
 * unmux_drain.h.
 *
 * A *visit* is one call of the serve function, and a *stay* is a run of visits to one connection.
 * One that wakes goes down four lists, for as long as it has more:
 *
 *   woken    a look: 4 frames or 2 KiB. One that last needed more starts in the next list
 *   fresh    a stay of a quarter of a turn
 *   young    stays of a turn, in rotation, but only until 512 turns of work have passed since it
 *            woke. Work counts a 64th while nobody else is young. Down to here it has a *message*
 *   backlog  stays of four turns, in rotation
 *
 * The highest list goes first for a head start of 512 turns, and then shares time equally with
 * those below it. Sleep forgives everything. With T a turn, V the longest visit, and N connections
 * queued, in time spent inside turns:
 *
 *   a turn takes at most                                T + V
 *   a message of work W is done within                  2 (W + X) + 6 V
 *     and within W + X while the head start lasts. X is other messages' work meanwhile, and never
 *     a backlog's. If a look is enough, X is only looks: two for each that was woken before it
 *   a round of the backlogs takes about 4 T N, at most  R = (8 T + V) N
 *   any connection is visited within                    8 (R + 512 T + 2 V)
 *
 * V is at most 128 frames. While costs are steady it is at most T / 2 + 4 S, where S is a visit of
 * one frame. If S is also under a quarter of its stay, a backlog ends that with at most 2 KiB read
 * and not drained, and with none unless its frames are so costly that 2 KiB fills a stay.
 *
 * For these to hold, the host:
 *   - polls between turns, and wakes each connection that has input;
 *   - never reads more than a visit's bytes, as the pump does;
 *   - keeps a connection queued until its input has truly run dry;
 *   - calls unmux_queue_end_turn() when a shared output is full;
 *   - has a clock that is fine beside T. Any other starves nobody, but stretches the times.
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
    uint64_t grown_;
    uint32_t bytes_, frames_, span_, floor_;
    uint32_t allowance_, limit_, stayed_, looked_;
} unmux_node;

/* One per event loop. Zeroed, it is empty. All of it is private. */
typedef struct unmux_queue {
    unmux_node *lists_[4];
    uint64_t leads_[3], age_, time_, wait_, room_, taken_;
    uintptr_t serving_;
    unsigned list_;
    bool removed_, again_, ended_, filled_;
    uint8_t stays_[2];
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
 * turns, since bytes left in its own buffers raise no readiness event. Start each turn only after
 * the loop has polled: in libevent, from a timer of zero and never from event_active(). */
bool unmux_queue_pending(const unmux_queue *queue);

/* Serves connections until `duration` nanoseconds have passed or none is left, and returns
 * unmux_queue_pending(). A duration of 0 stands for UNMUX_TURN_NS, and one over a second for that.
 *
 * It reads the clock at the start and after each visit, and sizes each connection's budget so that
 * a visit takes about T / 4 + S. If even an empty visit takes half a turn, choose a longer one.
 * Each visit is O(1). Work is counted too, so whatever the clock says, a turn ends after 32 bytes
 * or half a frame for each nanosecond. */
bool unmux_queue_turn_for(unmux_queue *queue, uint64_t duration, unmux_clock *now,
                          unmux_serve *serve);

/* The same for a host with no clock: serves until the budget is spent, and never beyond it. T is
 * the budget, V is at most T, and a backlog's stay is about one T. Each visit is charged at least
 * one frame. A count of 0 stands for UNMUX_TURN_BYTES or UNMUX_TURN_FRAMES. */
bool unmux_queue_turn(unmux_queue *queue, unmux_budget budget, unmux_serve *serve);

/* From a serve function or its sink: makes this visit the turn's last, as when an output that all
 * connections share is full. The host may then sleep until it has room, with connections still
 * queued. While turns keep ending so, each byte costs its part of the last such wait (one to 512
 * turns), so the output is what gets shared. Outside a turn it does nothing. */
void unmux_queue_end_turn(unmux_queue *queue);

#ifdef __cplusplus
}
#endif

#endif
