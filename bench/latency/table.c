/* The table that is printed. */
#include <inttypes.h>
#include <stdio.h>

#include "feeder.h"
#include "result.h"
#include "settings.h"

static void print_wait(const summary *s, double wait, int width)
{
    char cell[48];

    snprintf(cell, sizeof cell, "%s%.*f", is_cut(s, wait) ? ">=" : "", wait < 1e4 ? 3 : 1,
             wait / 1e3);
    printf(" %*s", width, cell);
}

static void print_row(const summary *s)
{
    const result *r = &s->median;

    printf("%-10s", s->drain->name);
    print_wait(s, r->p50, 8);
    print_wait(s, r->p99, 8);
    print_wait(s, s->high.p99, 9);
    print_wait(s, s->high.max, 8);
    print_wait(s, r->timer_p99, 8);
    printf(" %9.0f %5.0f %3.0f%% %5.1f %6.1f  %s\n", r->frames_per_s, r->bytes_per_s / 1e6,
           r->cpu_percent, r->peak_kib / 1024, s->high.feeder_late / 1e3, s->drain->about);
}

void print_table(const summary *rows, size_t count)
{
    printf("\n%s: %s.\n"
           "One thread drains %" PRIu64 " busy connection%s of %s, at %" PRIu64 " ns a frame.\n"
           "Every %" PRIu64 " us, one of %d quiet ones sends %" PRIu64
           " frame%s. How many ms does that wait?\n\n",
           settings.scenario,
           settings.ramp ? "the load rises past capacity" : settings.shape->about,
           settings.connections, settings.connections == 1 ? "" : "s",
           settings.input ? settings.input : settings.workload, settings.sink_ns, settings.probe_us,
           QUIET_CONNECTIONS, settings.probe_frames, settings.probe_frames == 1 ? "" : "s");
    printf("%-10s %8s %8s %9s %8s %8s %9s %5s %4s %5s %6s\n", "drain", "p50", "p99", "worst p99",
           "max", "timer", "frames/s", "MB/s", "CPU", "MiB", "noise");
    for (const summary *s = rows; s < rows + count; s++)
        print_row(s);
    printf("\nMedians of %" PRIu64 " run%s of %" PRIu64
           " ms; \"worst p99\" and \"max\" are the worst of any run.\n"
           "\">=\" is at least: the end of a run cut waits short.\n"
           "\"timer\" is how late a 1 ms repeating timer fires, at p99.\n"
           "\"noise\" is the most that the sender was itself held up; the waits include it.\n",
           settings.repeats, settings.repeats == 1 ? "" : "s", settings.milliseconds);
}
