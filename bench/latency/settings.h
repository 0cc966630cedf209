/* The benchmark's command line. Every drain in a run sees the same settings. */
#ifndef LATENCY_SETTINGS_H
#define LATENCY_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "scenario.h"

enum {
    EXIT_USAGE = 2
};

extern struct settings {
    char *scenario, *drains, *workload, *input, *csv, *timeline;
    char *docker, *containers;
    const scenario *shape;
    uint64_t connections, sink_ns, probe_us, probe_frames, milliseconds, repeats, target_us;
    uint64_t budget_bytes, budget_frames, budget_us; /* 0 is no limit */
    uint64_t rate, late_joiner, consumer_rate;       /* 0 is off */
    bool ramp, no_back_pressure, append;
} settings;

/* The share of the loop that the sinks need at the set rate. */
static inline double share_of_loop(void)
{
    return (double)settings.rate * (double)settings.sink_ns / 1e9;
}

/* Exits after --help or a mistake. */
void parse_settings(int argc, char **argv);

/* Moves on to the next scenario that was asked for, and takes from it what no flag has set.
 * Returns false after the last. */
bool next_scenario(void);

#endif
