/* The contract: what an input asks of a decoder, and whether a run kept to it. */
#ifndef CONFORM_JUDGE_H
#define CONFORM_JUDGE_H

#include "run.h"

/* An input is known by the first thing that is wrong with it. */
typedef enum shape {
    SHAPE_CLEAN,
    SHAPE_TTY,
    SHAPE_TRUNCATED, /* this one and the rest deserve an error */
    SHAPE_DAEMON_ERROR,
    SHAPE_BAD_STREAM,
    SHAPE_BAD_PADDING,
    SHAPE_UNCLEAR /* too short to tell a truncated header from TTY output */
} shape;

shape shape_of(const input *in);

typedef enum fault {
    FAULT_NONE,
    FAULT_TIME,
    FAULT_MEMORY,
    FAULT_CRASH,
    FAULT_FALSE_ERROR,
    FAULT_WRONG_OUTPUT,
    FAULT_LOST_OUTPUT,
    FAULT_NO_ERROR
} fault;

extern const char *const fault_names[];

/* Zeroed is ready, and one can be used again. */
typedef struct trial {
    input in;
    shape shape;
    bytes payloads[2]; /* all that the input holds for stdout and for stderr */
    size_t owed[2];    /* how much of that lies in whole frames, before any daemon error */
    run run;
    fault output_faults[2];
    fault fault;
} trial;

/* Runs the decoder on `t->in`, and fills in the rest. */
void try_decoder(const decoder *d, trial *t);

static inline bool deserves_error(const trial *t)
{
    return t->shape >= SHAPE_TRUNCATED;
}

/* Each keeps its memory, to be used again. */
static inline void swap_trials(trial *a, trial *b)
{
    const trial first = *a;

    *a = *b;
    *b = first;
}

/* How many bytes the two have in common from the start. */
size_t shared_start(const bytes *a, const bytes *b);

#endif
