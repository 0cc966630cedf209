/* The formulas of unmux_queue.h, checked from outside: from what each visit was seen to cost, and
 * with a V that comes from the load alone. Costs are in turns. Nothing is checked if the clock
 * lies. */
#ifndef MODEL_BOUNDS_H
#define MODEL_BOUNDS_H

#include "unmux_drain.h"

/* The loop's work so far, on either side of a line between two lists. What may be on either side
 * counts as above. */
typedef struct level {
    double above, below;
    double early; /* below, while those above must still have had some of their head start */
} level;

typedef struct totals {
    double all;
    double crowded; /* while two or more may have been young */
    level looks, messages;
    size_t visits, look_visits, stays;
} totals;

/* One for each connection. Zeroed, it is new. */
typedef struct account {
    totals woke, served; /* when it woke, and after its last visit */
    size_t others;       /* that were queued when it woke */
    size_t steps;        /* since it woke: frames, or quarters of a look's bytes */
    size_t stays;        /* as a backlog */
    double work, grown;  /* since it woke, and since its youth must have ended */
    bool endless, skips_look, was_young, is_backlog;
} account;

void start_bounds(void);

/* What the load may do from now on: the cost of a visit of one frame, and the most that a visit can
 * cost after a change. */
void allow_for_frames(double one);
void allow_for_change(double many);

void note_waking(account *a, bool endless);
void check_visit(account *a, unmux_budget used, double cost, uint64_t unread);

/* For one that is still queued when the run ends. */
void check_not_starving(const account *a);

#endif
