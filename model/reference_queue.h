/* The queue's policy, stated again on ordinary lists, so that every visit and budget can be
 * predicted. It shows that the kernel does as it was designed to, and not that the design is fair:
 * a change to the tuning must be made in both. */
#ifndef TESTS_REFERENCE_QUEUE_H
#define TESTS_REFERENCE_QUEUE_H

#include <sys/queue.h>

#include "unmux_drain.h"

TAILQ_HEAD(ref_list, ref_node);

/* Zeroed, it is new. Costs are in 65,536ths of a turn, and a step is a frame or 512 bytes. */
typedef struct ref_node {
    TAILQ_ENTRY(ref_node) link;
    struct ref_list *list; /* null unless it is queued */
    bool known;            /* it has been queued before */
    int64_t served, stayed, last_cost, least_cost;
    int64_t steps, looked; /* for its next visit, and since it woke */
} ref_node;

typedef struct ref_queue {
    struct ref_list woken, middle, backlog;
    int64_t count, fair, woken_credit, middle_credit;
    bool woken_newest, middle_newest;

    unmux_budget whole, left; /* of this turn */
    int64_t duration, share;  /* a turn with no clock has no duration */
    uint64_t start, time;
    bool ended;

    ref_node *node; /* of this visit; null once it is known to be gone */
    struct ref_list *from;
    unmux_budget grant;
    bool again, removed;
} ref_queue;

void ref_queue_init(ref_queue *queue);
void ref_queue_wake(ref_queue *queue, ref_node *node);
void ref_queue_remove(ref_queue *queue, ref_node *node);

/* Start a turn, with limits that are not 0 and at most a second. To end it early, set `ended`. */
void ref_queue_turn(ref_queue *queue, unmux_budget budget);
void ref_queue_turn_for(ref_queue *queue, uint64_t duration, uint64_t time);

/* Starts a visit, setting `node` and `grant`, or returns false if the turn is over. */
bool ref_queue_visit(ref_queue *queue);

/* Ends the visit, which did this work and was over at this time. */
void ref_queue_served(ref_queue *queue, unmux_budget used, bool yielded, uint64_t time);

#endif
