/* A whole service on the simulated loop: busy streams beside 100 quiet connections, with lines and
 * messages that arrive at random. It measures what the users of each would see. */
#ifndef MODEL_SERVICE_H
#define MODEL_SERVICE_H

#include "loop.h"

enum {
    MAX_STREAMS = 10000
};

/* Each frame is one line. */
typedef struct service {
    size_t streams;
    traffic busy;            /* of each stream */
    uint64_t backlog;        /* bytes that each has at the start */
    double lines_per_second; /* of all streams together */
    const double *weights;   /* how those lines are divided; null means evenly */

    traffic quiet;
    double messages_per_second; /* of all quiet connections together */
    size_t message_lines;
    uint64_t seed;
} service;

typedef struct outcome {
    uint64_t p99;    /* of the messages' waits; one that is never done counts at its age */
    uint64_t worst;  /* of those */
    uint64_t lines;  /* of the streams, delivered */
    double lateness; /* the mean wait of the lines that arrive at random, in nanoseconds */
} outcome;

extern sender streams[MAX_STREAMS];

/* Starts the loop too. The service is not copied, so its traffic may be changed later. */
void start_service(const service *s, pace chosen);

/* Goes on for so long, and measures that stretch alone. `pass` is run_turn or run_one_read. */
outcome run_service(uint64_t duration, void (*pass)(void));

/* Sends one message now, besides those that arrive at random. */
void send_quiet_message(void);

/* The least `work` that a stream has had, as a percentage of the most. */
uint64_t least_share(void);

#endif
