/* What one run measures, and how runs are summed up and shown. */
#ifndef LATENCY_RESULT_H
#define LATENCY_RESULT_H

#include <math.h>

#include "drain.h"

enum {
    SLICES = 20
};

/* Times are in microseconds. Every member is a double, so that medians can be taken in one loop. */
typedef struct result {
    double p50, p75, p90, p95, p99, p999, max;
    double samples, unanswered;
    double cut;         /* the shortest wait that the run's closing cut short, or infinity */
    double feeder_late; /* the most that any probe was sent late, which its wait includes */
    double timer_p50, timer_p99;
    double request_p50, request_p99, request_max;
    double frames_per_s, bytes_per_s;
    double least_share; /* the least-served busy connection's bytes over the most-served one's */
    double cpu_percent, peak_kib;
    struct slice {
        double load, backlog, p50, p99;
    } slices[SLICES];
} result;

/* A median, and its 95% interval. With under 9 values that is their range. */
typedef struct estimate {
    double median, low, high;
} estimate;

typedef struct summary {
    const drain *drain;
    result median, low, high;
    estimate speed,
        cpu_speed; /* over the baseline's in the same repeat: a second, and a CPU second */
} summary;

typedef struct table {
    summary rows[MOST_DRAINS];
    size_t count;
    const summary *baseline; /* the first row with a load */
    double line_size;
} table;

/* Sorts the values. `fraction` is from 0 to 1. */
double percentile(double *values, size_t count, double fraction);
summary summarise(const drain *d, const result *runs, const result *baseline, size_t count);

/* Whether one of a summary's waits was never answered, for all that the runs can tell. */
static inline bool is_cut(const summary *s, double wait)
{
    return wait >= s->low.cut;
}

void print_table(const table *t);
void print_advice(const table *t);

/* The files that the settings name. Opening them first saves measuring in vain. */
void open_files(void);
void write_files(const table *t);
void close_files(void);

#endif
