/* The ways in which load arrives. */
#ifndef LATENCY_SCENARIO_H
#define LATENCY_SCENARIO_H

#include <stdbool.h>
#include <stdint.h>

typedef struct scenario {
    const char *name;
    const char *about;

    /* Defaults for the flags of the same names. */
    uint64_t connections;
    uint64_t sink_ns;
    uint64_t milliseconds;
    uint64_t probe_frames;
    uint64_t consumer_rate;

    uint64_t burst_ms;     /* or 0 to keep the sockets full */
    unsigned costly_every; /* one in so many busy connections costs COSTLY_NS a frame */
    bool changes;          /* all do, in the middle half of a run */
    bool warm_up;          /* the loop runs for a while before the probes start */
} scenario;

enum {
    SCENARIOS = 7,
    COSTLY_NS = 50000
};

extern const scenario scenarios[SCENARIOS];

/* The scenario that a label names, alone or before a hyphen. Any other label means `backlog`. */
const scenario *scenario_of(const char *label);

#endif
