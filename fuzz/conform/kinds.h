/* The kinds of input. Each gives its smallest inputs first, and leaves out what another kind tests
 * where it can, so that a verdict points at a cause. */
#ifndef CONFORM_KINDS_H
#define CONFORM_KINDS_H

#include "input.h"

typedef struct source {
    const char *captures; /* a folder */
    uint64_t random;
    void (*take)(const input *in);
    input in; /* the one being made */
} source;

typedef struct kind {
    const char *name, *about;
    void (*make)(source *s);
    bool optional; /* a sound decoder may lack it, as Docker's own does */
} kind;

enum {
    KINDS = 16
};

extern const kind kinds[KINDS];

#endif
