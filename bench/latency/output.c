/* The table and the CSV files. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "result.h"
#include "settings.h"

static FILE *csv, *timeline;

static const char *workload(void)
{
    return settings.input ? "input" : settings.workload;
}

static const result *find(const summary *rows, size_t count, const drain *d)
{
    for (size_t i = 0; i < count; i++)
        if (rows[i].drain == d)
            return &rows[i].median;
    return NULL;
}

static void print_comparison(const summary *rows, size_t count)
{
    const result *fair = find(rows, count, &fair_drain), *greedy = find(rows, count, &greedy_drain);
    const drain *const rivals[] = {&capped_drain, &one_read_drain};

    for (size_t i = 0; fair && i < 2; i++) {
        const result *rival = find(rows, count, rivals[i]);

        if (rival)
            printf("%s's p99 is %.1f times fair's.\n", rivals[i]->name, rival->p99 / fair->p99);
    }
    if (fair && greedy && greedy->bytes_per_s > 0)
        printf("fair has %.0f%% of greedy's throughput.\n",
               100 * fair->bytes_per_s / greedy->bytes_per_s);
}

void print_table(const summary *rows, size_t count)
{
    printf("\n%s: one thread drains %" PRIu64 " busy connection%s of %s, at %" PRIu64
           " ns a frame.\n"
           "A quiet one sends a frame every %" PRIu64 " us. How many ms does that frame wait?\n\n",
           settings.scenario, settings.connections, settings.connections == 1 ? "" : "s",
           workload(), settings.sink_ns, settings.probe_us);
    printf("%-9s %8s %8s %19s %8s %8s %9s %5s %4s %4s\n", "drain", "p50", "p99", "(p99 over runs)",
           "max", "timer", "frames/s", "MB/s", "CPU", "MiB");
    for (const summary *s = rows; s < rows + count; s++) {
        const result *r = &s->median;
        char range[48];

        snprintf(range, sizeof range, "(%.3f-%.3f)", s->low.p99 / 1e3, s->high.p99 / 1e3);
        printf("%-9s %8.3f %8.3f %19s %8.1f %8.1f %9.0f %5.0f %3.0f%% %4.0f  %s\n", s->drain->name,
               r->p50 / 1e3, r->p99 / 1e3, range, s->high.max / 1e3, r->timer_p99 / 1e3,
               r->frames_per_s, r->bytes_per_s / 1e6, r->cpu_percent, r->peak_kib / 1024,
               s->drain->about);
    }
    printf("\nMedians of %" PRIu64 " runs, of %.0f frames each. A wait cannot exceed the %" PRIu64
           " ms of a run.\n"
           "\"timer\" is how late a 1 ms repeating timer fires, at p99.\n",
           settings.repeats, rows->median.samples, settings.milliseconds);
    print_comparison(rows, count);
}

static FILE *open_csv(const char *path, const char *columns)
{
    FILE *file = path ? fopen(path, settings.append ? "a" : "w") : NULL;

    if (path && !file)
        err(EXIT_FAILURE, "%s", path);
    if (file && ftell(file) <= 0)
        fprintf(file, "%s\n", columns);
    return file;
}

void open_files(void)
{
    csv = open_csv(settings.csv,
                   "scenario,drain,connections,p50_us,p99_us,max_us,frames_per_s,bytes_per_s,"
                   "p75_us,p90_us,p95_us,p999_us,p50_low_us,p50_high_us,p99_low_us,p99_high_us,"
                   "samples,unanswered,timer_p50_us,timer_p99_us,least_share,cpu_percent,peak_kib,"
                   "workload,sink_ns,budget_bytes,budget_frames,budget_us,late_bytes,"
                   "milliseconds,repeats");
    timeline = open_csv(settings.timeline, "scenario,drain,ms,load,backlog_bytes,p50_us,p99_us");
}

static void write_row(const summary *s)
{
    const result *r = &s->median;
    const double measured[] = {r->p50,         r->p99,         s->high.max,    r->frames_per_s,
                               r->bytes_per_s, r->p75,         r->p90,         r->p95,
                               r->p999,        s->low.p50,     s->high.p50,    s->low.p99,
                               s->high.p99,    r->samples,     r->unanswered,  r->timer_p50,
                               r->timer_p99,   r->least_share, r->cpu_percent, r->peak_kib};
    const uint64_t chosen[] = {settings.sink_ns,   settings.budget_bytes, settings.budget_frames,
                               settings.budget_us, settings.late_joiner,  settings.milliseconds,
                               settings.repeats};

    fprintf(csv, "%s,%s,%" PRIu64, settings.scenario, s->drain->name,
            s->drain->unloaded ? 0 : settings.connections);
    for (size_t i = 0; i < sizeof measured / sizeof *measured; i++)
        fprintf(csv, ",%.*f", measured[i] < 100 ? 3 : 0, measured[i]);
    fprintf(csv, ",%s", workload());
    for (size_t i = 0; i < sizeof chosen / sizeof *chosen; i++)
        fprintf(csv, ",%" PRIu64, chosen[i]);
    fputc('\n', csv);
}

static void write_slices(const summary *s)
{
    for (uint64_t i = 0; i < SLICES; i++) {
        const struct slice *slice = &s->median.slices[i];

        fprintf(timeline, "%s,%s,%" PRIu64 ",%.3f,%.0f,%.1f,%.1f\n", settings.scenario,
                s->drain->name, settings.milliseconds * (i + 1) / SLICES, slice->load,
                slice->backlog, slice->p50, slice->p99);
    }
}

void write_files(const summary *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (csv)
            write_row(&rows[i]);
        if (timeline)
            write_slices(&rows[i]);
    }
    if (csv && fclose(csv) != 0)
        err(EXIT_FAILURE, "%s", settings.csv);
    if (timeline && fclose(timeline) != 0)
        err(EXIT_FAILURE, "%s", settings.timeline);
}
