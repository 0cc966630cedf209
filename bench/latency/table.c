/* The table that is printed. */
#include <inttypes.h>
#include <stdio.h>

#include "feeder.h"
#include "result.h"
#include "settings.h"

static void print_wait(const summary *s, double wait)
{
    if (is_cut(s, wait))
        printf(" %7s", "never");
    else
        printf(" %7.*f", wait < 1e4 ? 3 : 1, wait / 1e3);
}

static void print_row(const summary *s)
{
    const result *r = &s->median;

    printf("%-10s", s->drain->name);
    print_wait(s, r->p50);
    print_wait(s, r->p99);
    print_wait(s, s->high.max);
    print_wait(s, r->request_p99);
    printf(" %9.0f %5.0f %3.0f%% %5.1f %6.1f  %s\n", r->frames_per_s, r->bytes_per_s / 1e6,
           r->cpu_percent, r->peak_kib / 1024, s->high.feeder_late / 1e3, s->drain->about);
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_question(void)
{
    printf("\n%s: ", settings.scenario);
    if (settings.docker)
        printf("a real daemon sends %s logs.\n", settings.shape->warm_up ? "live" : "stored");
    else if (settings.rate)
        printf("%" PRIu64 " frames a second%s.\n", settings.rate,
               settings.shape->warm_up ? "" : ", after full sockets");
    else
        printf("%s.\n", settings.ramp ? "the load rises past capacity" : settings.shape->about);
    printf("One thread drains %" PRIu64 " busy connection%s of %s, at %" PRIu64 " ns a frame.\n"
           "Every %" PRIu64 " us, one of %d quiet ones sends %" PRIu64
           " frame%s. How many ms does it wait?\n\n",
           settings.connections, plural(settings.connections),
           settings.input ? settings.input : settings.workload, settings.sink_ns, settings.probe_us,
           QUIET_CONNECTIONS, settings.probe_frames, plural(settings.probe_frames));
}

void print_table(const table *t)
{
    print_question();
    printf("%-10s %7s %7s %7s %7s %9s %5s %4s %5s %6s\n", "drain", "p50", "p99", "max", "request",
           "frames/s", "MB/s", "CPU", "MiB", "noise");
    for (const summary *s = t->rows; s < t->rows + t->count; s++)
        print_row(s);
    printf("\nMedians of %" PRIu64 " run%s of %" PRIu64 " ms; \"max\" is the worst of any run.\n"
           "\"never\" is never answered: the run ended first.\n"
           "\"request\" is the p99 of another request on the same loop, such as a health check.\n"
           "\"noise\" is the most that the sender was itself held up; the waits include it.\n",
           settings.repeats, plural(settings.repeats), settings.milliseconds);
}
