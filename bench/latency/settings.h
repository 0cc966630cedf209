/* The benchmark's command line. Every drain in a run sees the same settings. */
#ifndef LATENCY_SETTINGS_H
#define LATENCY_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    EXIT_USAGE = 2
};

extern struct settings {
    const char *scenario, *drains, *workload, *input, *csv, *timeline;
    uint64_t connections, sink_ns, probe_us, milliseconds, repeats;
    uint64_t budget_bytes, budget_frames, budget_us; /* 0 is no limit */
    uint64_t late_joiner, consumer_rate;             /* 0 is off */
    bool ramp, no_back_pressure, append;
} settings;

/* Exits after --help or a mistake. */
void parse_settings(int argc, char **argv);

#endif
