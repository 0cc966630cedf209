/* The filter's command line and exit statuses. */
#ifndef FILTER_OPTIONS_H
#define FILTER_OPTIONS_H

#include "unmux.h"

enum {
    EXIT_IO = 1,
    EXIT_USAGE,
    EXIT_MALFORMED,
    EXIT_TRUNCATED,
    EXIT_DAEMON_ERROR
};

typedef struct options {
    const char *input, *out, *err; /* null for the process's own */
    unmux_mode mode;
    uint32_t max_frame;
    bool list, lines, timestamps, details, split_stamps;
} options;

/* Exits after --help, --version or a mistake. */
options parse_options(int argc, char **argv);

#endif
