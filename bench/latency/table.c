/* The table that is printed. */
#include <inttypes.h>
#include <stdio.h>

#include "result.h"
#include "settings.h"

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
           settings.workload, settings.sink_ns, settings.probe_us);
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
