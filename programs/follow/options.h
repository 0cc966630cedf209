/* The command line. */
#ifndef FOLLOW_OPTIONS_H
#define FOLLOW_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "endpoint.h"

typedef struct options {
    endpoint daemon;
    int64_t tail;  /* or ALL_LINES */
    int64_t since; /* nanoseconds since 1970, or 0 */
    bool timestamps;
    bool reattach;
    char **names;
    size_t name_count;
} options;

/* Exits after --help or --version, or on bad usage. */
options parse_options(int argc, char **argv);

#endif
