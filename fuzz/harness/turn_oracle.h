/* A queue on a virtual clock, with a check of all that any turn must do, whatever its load, and of
 * each visit against the reference's. There is one of it, since a clock has no context. */
#ifndef FUZZ_TURN_ORACLE_H
#define FUZZ_TURN_ORACLE_H

#include "model/reference_queue.h"
#include "unmux_queue.h"

typedef enum clock_kind {
    NO_CLOCK,
    EXACT_CLOCK,
    COARSE_CLOCK, /* it ticks about once a millisecond */
    STANDING_CLOCK,
    JUMPING_CLOCK, /* by an hour, forwards and then back */
    CLOCK_KINDS
} clock_kind;

/* How turns are bounded. The budget and the duration are as the kernel gets them, so they may be 0.
 */
typedef struct pace {
    clock_kind clock;
    unmux_budget budget;
    uint64_t duration;
    unsigned jump_every; /* readings */
} pace;

/* A connection starts with one of these. Zeroed, it is new. */
typedef struct member {
    unmux_node node;
    ref_node ref;
    bool queued;
} member;

/* Targets only read this. */
extern struct turns {
    pace pace;
    unmux_budget budget; /* the pace's limits, as the header says that they are understood */
    uint64_t duration;
    unmux_budget spent; /* in this turn */
    size_t queued, jumps;
} turns;

/* Empties the queue. `serve` gets a member as its context, and may use all but the first three. */
void start_turns(unmux_serve *serve);
void set_pace(pace chosen);
bool take_turn(void);

void wake_member(member *m);
void remove_member(member *m);
void end_turn(void);

/* Lets some work take its time, and returns what part of a turn it is. */
double do_work(unmux_budget work, uint64_t nanoseconds);

#endif
