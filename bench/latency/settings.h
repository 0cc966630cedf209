/* The benchmark's command line. Every strategy in a run sees the same settings. */
#ifndef LATENCY_SETTINGS_H
#define LATENCY_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "scenario.h"

enum {
    EXIT_USAGE = 2,
    FEWEST_SAMPLES = 100 /* for a p99 */
};

/* The table of flags in settings.c says what each means. A flag that is not given is 0 or NULL,
 * unless it has a default there or the scenario has one. */
extern struct settings {
    char *label; /* as --scenario spells the current one */
    const scenario *scenario;
    char *strategies;

    uint64_t connections;
    char *workload;
    char *input;
    uint64_t sink_ns;
    uint64_t rate;
    bool ramp;
    uint64_t late_joiner;
    uint64_t consumer_rate;
    bool no_back_pressure;
    char *docker;
    char *containers;

    uint64_t probe_us;
    uint64_t probe_frames;
    uint64_t budget_bytes;
    uint64_t budget_frames;
    uint64_t budget_us;

    uint64_t milliseconds;
    uint64_t repeats;
    uint64_t target_us;
    char *csv;
    char *timeline;
    bool append;
    bool tables_only;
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
