/* What one run measures, and how runs are summed up and shown. */
#ifndef LATENCY_RESULT_H
#define LATENCY_RESULT_H

#include <math.h>
#include <stdio.h>

#include "strategy.h"

enum {
    SLICES = 20 /* a run's timeline has so many parts */
};

/* docs/benchmarks.md defines these, as columns. Times are in microseconds, and what does not apply
 * is NAN. Every member is a double, so that medians can be taken in one loop. */
typedef struct result {
    double p50, p75, p90, p95, p99, p999, max; /* a quiet message's wait */
    double request_p50, request_p99, request_max;
    double timer_p50, timer_p99;
    double cut; /* the shortest of those waits that the run's end cut short, or infinity */
    double samples;
    double unanswered;

    double busy_p50, busy_p99; /* how late the busy lines were */
    double busy_cut;
    double delivered; /* the share of the offered load */
    double frames_per_s;
    double bytes_per_s;
    double least_share;

    double cpu_percent;
    double peak_kib;
    double feeder_late;
    double stolen_percent;
    struct slice {
        double load, backlog, p50, p99;
    } slices[SLICES];
} result;

/* A median, and its 95% interval. With under 9 values that is their range. */
typedef struct estimate {
    double median, low, high;
} estimate;

/* All the runs of one strategy. */
typedef struct summary {
    strategy strategy;
    result median, low, high;
    estimate speed;     /* bytes a second, over the baseline's in the same repeat */
    estimate cpu_speed; /* the same for bytes a CPU second */
} summary;

/* All the strategies on one load. */
typedef struct comparison {
    summary rows[MOST_STRATEGIES];
    size_t count;
    const summary *baseline; /* the first row with a load */
    double line_size;
} comparison;

/* Sorts the values. `fraction` is from 0 to 1. */
double percentile(double *values, size_t count, double fraction);
summary summarise(const strategy *s, const result *runs, const result *baseline, size_t count);

void print_question(void);
void print_table(const comparison *c);
void print_legend(void);
void print_advice(FILE *out, const comparison *c);

/* The files that the settings name. Opening them first saves measuring in vain. */
void open_files(void);
void write_files(const comparison *c);
void close_files(void);

#endif
