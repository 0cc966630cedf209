/* A queue on a virtual clock, with a check of all that any turn must do, whatever its load. There
 * is one of it, since a clock has no context. */
#ifndef MODEL_TURNS_H
#define MODEL_TURNS_H

#include "unmux_queue.h"

typedef enum clock_kind {
    NO_CLOCK,
    EXACT_CLOCK,
    COARSE_CLOCK, /* it ticks about once a millisecond */
    STANDING_CLOCK,
    JUMPING_CLOCK, /* by an hour, forwards and then back */
    BACKWARD_CLOCK,
    WRAPPING_CLOCK /* it passes 2^64 after a second */
} clock_kind;

/* How turns are bounded. The kernel gets the budget or the duration as it is, even if it is 0. */
typedef struct pace {
    clock_kind clock;
    unmux_budget budget;
    uint64_t duration;
    unsigned jump_every; /* readings */
} pace;

/* A connection starts with one of these. Zeroed, it is new. */
typedef struct member {
    unmux_node node;
    bool queued;
} member;

/* Between turns, this and the members are all the state that there is, so copies of them can
 * restore an earlier one. */
extern struct turns {
    uint64_t time; /* the true time; work and waiting add to it */

    pace pace;
    uint64_t duration;   /* the pace's, with its default filled in */
    unmux_budget budget; /* the most that a turn may do */
    unmux_budget spent;  /* in this turn */
    size_t queued;
    unmux_queue queue;
} turns;

/* Empties the queue. `serve` gets a member as its context. */
void start_turns(unmux_serve *serve);
void set_pace(pace chosen);
bool take_turn(void);

/* These three may be called from `serve` too. */
void wake_member(member *m);
void remove_member(member *m);
void end_turn(void);

#endif
