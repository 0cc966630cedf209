/* Runs a decoder once, under limits. */
#ifndef CONFORM_RUN_H
#define CONFORM_RUN_H

#include "input.h"

typedef struct decoder {
    const char *command; /* for sh -c */
    uint64_t seconds;
    uint64_t memory; /* resident bytes: Go, Node.js and ASan reserve far more than they use */
    bool merged;     /* it writes the payloads of stderr to stdout too */
} decoder;

typedef struct run {
    bytes output[2]; /* stdout and stderr; the end of a flood is dropped */
    int status;      /* as a shell gives it: 128 and up for a signal */
    uint64_t peak;   /* resident bytes; a peak that is both brief and small may be missed */
    bool timed_out;
} run;

/* Each part of the input is written only once the one before has been read, so no read spans a cut.
 * The decoder's whole process group is gone on return. `r` is zeroed, or holds an earlier run. */
void run_decoder(const decoder *d, const input *in, run *r);

/* Seconds on a monotonic clock. */
double now(void);

#endif
