/* A whole service on the simulated loop: busy streams beside quiet connections, with lines that
 * arrive at random. It measures what the users of each would see. */
#ifndef MODEL_SERVICE_H
#define MODEL_SERVICE_H

#include "loop.h"

enum {
    MAX_STREAMS = 10000,
    QUIET_CONNECTIONS = 100
};

typedef struct service {
    traffic traffic; /* of every connection; each frame is one line */
    size_t streams;
    double lines_per_second; /* of all streams together; 0 gives each an endless backlog */
    const double *weights;   /* how those lines are divided; null means evenly */

    double messages_per_second; /* of all quiet connections together */
    size_t message_lines;

    uint64_t warm_up_ns; /* nothing is measured in this time */
    uint64_t measured_ns;
    uint64_t seed;
} service;

typedef struct outcome {
    uint64_t p50, p99, worst; /* a message's wait; one that is never done counts at its age */
    uint64_t lines;           /* of the busy streams, delivered */
    double delivered;         /* as a share of those offered; 0 for backlogs */
    double lateness;          /* their mean wait, in nanoseconds; 0 for backlogs */
    double evenness;          /* the least time that a stream had, over the most */
} outcome;

/* Call start_loop() first. `pass` is run_turn or run_one_read. */
outcome run_service(const service *s, void (*pass)(void));

#endif
