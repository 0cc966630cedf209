/* The command line of unmux-conform. */
#ifndef CONFORM_OPTIONS_H
#define CONFORM_OPTIONS_H

#include "kinds.h"
#include "run.h"

typedef struct options {
    decoder decoder;
    const char *program; /* this one, as an absolute path */
    const char *captures, *save;
    const char *csv, *replay; /* null if not given */
    char *cuts;
    uint64_t seed;
    bool tested[KINDS], required[KINDS];
} options;

/* Exits after --help, --version or a mistake. */
options parse_options(int argc, char **argv);

/* Applies --cuts, or exits if one lies outside the input. */
void cut_as_asked(const options *o, input *in);

#endif
