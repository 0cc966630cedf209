/* How much a failure matters. */
#ifndef CONFORM_RANK_H
#define CONFORM_RANK_H

#include "judge.h"

typedef enum severity {
    SEVERITY_NONE,
    SEVERITY_LOW,    /* the output is right, but damage or a daemon's error goes unreported */
    SEVERITY_MEDIUM, /* any other fault on such input */
    SEVERITY_HIGH    /* any fault on good input */
} severity;

/* Whether a real daemon sends such input. */
typedef enum sent {
    SENT_NO,
    SENT_RARELY,
    SENT_YES
} sent;

extern const char *const severity_names[], *const sent_names[];

severity severity_of(const trial *t);

typedef struct origin {
    sent sent;
    const char *text; /* a phrase for the input, which says who sends it */
} origin;

/* Goes by the rarest thing in the input, which after shrinking is what the failure needs. */
origin origin_of(const trial *t);

#endif
