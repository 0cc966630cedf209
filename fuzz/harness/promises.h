/* What unmux_queue.h promises, checked from outside on the simulated loop. The margins are wide
 * enough for any sensible tuning. Work is in turns. No time is checked if the clock lies. */
#ifndef FUZZ_PROMISES_H
#define FUZZ_PROMISES_H

#include "fuzz/model/loop.h"

typedef struct totals {
    double work;
    double skipped;  /* by skip_time() */
    double backlogs; /* the part of the work that was theirs */
    double messages; /* the most credit that all the rest can have cost */
} totals;

/* A sender, and what has been seen of it. Zeroed, it is new. */
typedef struct account {
    sender sender;
    bool is_backlog; /* its input never ends, and its socket never runs dry */
    size_t visits;
    uint64_t frames;
    uint64_t drained_when_dry; /* bytes, when it last ran dry */
    double work;
    double use;           /* no less than the queue may hold against it */
    double woke_at;       /* the loop's work, with the time skipped, when its input came */
    double headroom;      /* how far it surely ranked below the backlogs and the credit, */
    totals waiting_since; /* and the totals, when its input came or its last visit ended */
} account;

/* Call this after start_loop(). */
void start_promises(void);

/* Call this for each kind of traffic before it is sent. */
void allow_for_traffic(const traffic *t);

/* Costs have changed, so the promises for steady costs no longer hold. */
void allow_for_change(void);

/* Between two turns, makes it as if the loop had gone on serving its backlogs for so much of the
 * queue's work, in the queue's own units. */
void skip_time(uint64_t work);

/* Call this before a sender that has no input is given some. */
void note_input(account *a, uint64_t bytes);

/* Call this after each visit. */
void check_visit(const visit *v);

/* Call this at the end, for each sender. */
void check_account(const account *a);

#endif
