/* The command line. */
#ifndef FOLLOW_OPTIONS_H
#define FOLLOW_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "endpoint.h"
#include "place.h"

typedef struct options {
    endpoint daemon;
    log_range range;
    bool timestamps, reattach;
    char **names;
    size_t name_count;
} options;

/* Exits after --help or --version, or on bad usage. */
options parse_options(int argc, char **argv);

#endif
