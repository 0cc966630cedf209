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
    bool queued;
} member;

/* Others change only `time`. */
extern struct turns {
    pace pace;
    unmux_budget budget; /* the pace's limits, as the header says that they are understood */
    uint64_t duration;
    unmux_budget spent; /* in this turn */
    uint64_t time;      /* the true time, which work and waiting add to */
    size_t queued;
} turns;

/* Empties the queue. `serve` gets a member as its context, and may use all but the first three. */
void start_turns(unmux_serve *serve);
void set_pace(pace chosen);
bool take_turn(void);

void wake_member(member *m);
void remove_member(member *m);
void end_turn(void);

#endif
