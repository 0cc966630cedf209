/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors
 *
 * The queue: shares each turn of an event loop among any number of connections. Needs unmux.h and
 * unmux_drain.h, which define frames, sinks and budgets.
 *
 * A *turn* is the work between two polls of the loop, and a *visit* is one call of your serve
 * function. The queue is a round robin, with a fast lane for connections that have used little of
 * the loop lately. You can rely on this:
 *
 *   Short turns    A turn ends with the visit in which its time runs out. A visit has at most 128
 *                  frames. While costs are steady it takes about a third of a turn, plus a call or
 *                  two of the sink. Inside a huge frame it takes about a whole turn.
 *   No starvation  Every queued connection is visited in each round, whatever the clock does. A
 *                  round takes a few turns for each, plus whatever the lane does meanwhile.
 *   Equal shares   Over several rounds, standing backlogs get equal time, whatever their frames
 *                  cost. Behind a full output they get equal bytes.
 *   Low latency    A connection that has lately used much less of the loop than the busy ones goes
 *                  ahead of them, however many they are. It may wait for one small visit to each
 *                  new connection. While others are waiting, the lane has only a part of the loop
 *                  to give, so a very long message, or a flood of short ones, slows down.
 *   Few buffers    While costs are steady, and a visit of one frame takes under a sixth of a turn,
 *                  at most two queued connections are left with more than 2 KiB read and not
 *                  drained. With costlier visits, any of them may be.
 *
 * For these to hold, the host must:
 *   - poll between turns, and wake each connection that has input;
 *   - never read more than a visit's bytes, which unmux_pump() sees to;
 *   - call unmux_queue_end_turn() when a shared output is full;
 *   - have a clock that ticks many times in a turn. With any other, waits are longer.
 *
 * With N connections queued, a wake, a removal or a visit costs O(log N), amortised.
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

/* One per connection. Zero it and set `context`. While queued it must not move or be freed. Keep it
 * for the connection's whole life, since it remembers how busy the connection has been. */
typedef struct unmux_node {
    void *context; /* passed to the serve function */

    /* The rest is private, and unmux_queue.c defines its terms. Work is in 65,536ths of a turn. */
    struct unmux_node *next_;   /* in the round; null unless it is queued */
    struct unmux_node *prev_;   /* in the round */
    struct unmux_node *parent_; /* in the lane's heap */
    struct unmux_node *left_;   /* in the lane's heap */
    struct unmux_node *right_;  /* in the lane's heap */
    uint64_t use_;              /* work charged to it lately; it fades with time */
    uint64_t use_floor_;        /* work; its rank takes the greater of this and use_ */
    uint64_t faded_at_;         /* the queue's charged_ + idle_ when use_ last faded */
    uint64_t woke_at_;          /* the queue's charged_ when it joined the queue */
    uint32_t sample_work_;      /* the work of its last visits; 0 if it has had none */
    uint32_t sample_bytes_;     /* bytes drained in that work */
    uint32_t sample_frames_;    /* frames drained in that work */
    uint32_t overhead_;         /* work that even its smallest visit takes */
    bool was_woken_;            /* ever; tells a new node from a freed one at its address */
    bool has_backlog_;          /* it has outlasted a slice, and has not run dry since */
} unmux_node;

/* Private: a run of visits to one connection. */
typedef struct unmux_slice_ {
    unmux_node *node;     /* null when no slice is under way */
    uint64_t target_work; /* work that it should take */
    uint64_t max_work;    /* work at which it ends, even with bytes left */
    uint64_t work;        /* work that it has taken */
    uint64_t bytes;       /* bytes that it has drained */
    uint64_t bytes_left;  /* bytes that it may still read and drain: its allowance */
} unmux_slice_;

/* One per event loop. Zeroed, it is empty. All of it is private. */
typedef struct unmux_queue {
    unmux_node *first_;    /* the front of the round */
    unmux_node *lowest_;   /* the top of the lane's heap */
    unmux_slice_ round_;   /* the round's slice */
    unmux_slice_ lane_;    /* the lane's slice */
    size_t queued_count_;  /* connections in the round */
    size_t backlog_count_; /* how many of those have a backlog */
    uint64_t lane_debt_;   /* work; the lane's credit is its maximum less this */
    uint64_t charged_;     /* all the work charged so far; it may wrap */
    uint64_t idle_;        /* all the time for which nobody was queued, as work; it may wrap */
    uint64_t clock_;       /* the host's clock when it was last read, in nanoseconds */

    uint64_t output_wait_; /* the last wait for room in a full output, as work */
    uint64_t output_room_; /* bytes drained between that wait and the one before it */
    uint64_t output_used_; /* bytes drained since that wait */

    uintptr_t serving_;           /* the address of the node being visited, or 0 */
    unmux_slice_ *serving_slice_; /* the slice of that visit */
    bool woken_again_;            /* that node has been woken during its visit */
    bool turn_ended_;             /* unmux_queue_end_turn() has been called in this turn */
    bool was_full_;               /* that call ended the last turn, with connections queued */
    bool was_empty_;              /* the queue has been empty since the last turn ended */
} unmux_queue;

/* Reads and drains one connection within the budget, and subtracts what it spent: unmux_drain()
 * does both. UNMUX_YIELDED keeps the connection queued. After any other status it leaves the queue
 * until it is woken. It may wake or remove any node, and free its own once that is removed, but
 * must not start a turn. */
typedef unmux_status unmux_serve(void *context, unmux_budget *budget);

/* Monotonic nanoseconds; uv_hrtime() fits. */
typedef uint64_t unmux_clock(void);

/* Queues a connection that has input, or whose sink has room again. Waking a queued one is
 * harmless, and waking the one being served keeps it queued whatever it returns. */
void unmux_queue_wake(unmux_queue *queue, unmux_node *node);

/* Takes a connection out of the queue, if it is in it. Call this before freeing the node. */
void unmux_queue_remove(unmux_queue *queue, unmux_node *node);

/* Whether any connection is queued. While one is, the host must poll without sleeping and take
 * turns, since bytes left in its own buffers raise no readiness event. (For the one exception, see
 * unmux_queue_end_turn().) Start each turn only after the loop has polled: in libevent, from a
 * timer of zero and never from event_active(). */
bool unmux_queue_pending(const unmux_queue *queue);

/* Serves connections until `duration` nanoseconds have passed or none is left, and returns
 * unmux_queue_pending(). Pass 0 for the default, UNMUX_TURN_NS. Durations are capped at one second.
 * If even an empty visit takes half a turn, choose a longer one.
 *
 * It reads the clock at the start and after each visit. It also counts bytes and frames, so that a
 * turn ends even if the clock stands still. */
bool unmux_queue_turn_for(unmux_queue *queue, uint64_t duration, unmux_clock *now,
                          unmux_serve *serve);

/* The same for a host with no clock: serves until the budget is spent, and never beyond it. Shares
 * are then of the budget, and not of time. Each visit is charged at least one frame. Pass a count
 * of 0 for its default, UNMUX_TURN_BYTES or UNMUX_TURN_FRAMES. */
bool unmux_queue_turn(unmux_queue *queue, unmux_budget budget, unmux_serve *serve);

/* From a serve function or its sink: makes this visit the turn's last. Call it when an output that
 * all connections share is full. The host may then sleep until the output has room, with
 * connections still queued. While turns keep ending this way, the queue shares the output's bytes
 * instead of the loop's time. Outside a turn the call does nothing. */
void unmux_queue_end_turn(unmux_queue *queue);

#ifdef __cplusplus
}
#endif

#endif
