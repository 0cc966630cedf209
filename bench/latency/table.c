/* The table that is printed. */
#include <inttypes.h>

#include "result.h"
#include "settings.h"

void print_question(void)
{
    printf("\n%s: %" PRIu64 " busy connection%s of %s, at %g us a line; ", settings.label,
           settings.connections, settings.connections == 1 ? "" : "s",
           settings.input ? settings.input : settings.workload, (double)settings.sink_ns / 1e3);
    if (settings.docker)
        printf("dockerd sends %s logs", settings.scenario->warm_up ? "live" : "stored");
    else if (settings.rate)
        printf("%" PRIu64 " lines a second (%.0f%% load)", settings.rate, 100 * share_of_loop());
    else if (settings.ramp)
        printf("the load rises past capacity");
    else
        printf("%s", settings.scenario->about);
    if (settings.rate && !settings.scenario->warm_up)
        printf(", after full sockets");
    if (settings.probe_frames > 1)
        printf(".\nA quiet message has %" PRIu64 " lines", settings.probe_frames);
    puts(".");
}

/* A wait as long as one that the run's end cut short is only a lower bound. */
static void print_wait(double us, double cut)
{
    char text[32] = "-";

    if (us >= cut)
        snprintf(text, sizeof text, ">%.0f", floor(us / 1e3));
    else if (!isnan(us))
        snprintf(text, sizeof text, "%.*f", us < 1e4 ? 3 : 1, us / 1e3);
    printf(" %7s", text);
}

static void print_row(const comparison *c, const summary *s)
{
    const result *r = &s->median;

    printf("%-11s", s->strategy.label);
    print_wait(r->p50, s->low.cut);
    print_wait(r->p99, s->low.cut);
    print_wait(s->high.max, s->low.cut);
    print_wait(r->request_p99, s->low.cut);
    if (s->strategy.unloaded)
        printf(" %11s", "-");
    else
        printf(" %10.1f%%", 100 * (isnan(r->delivered) ? s->speed.median : r->delivered));
    print_wait(r->busy_p99, s->low.busy_cut);
    printf(" %9.0f %3.0f%% %5.1f %5.0f%%  %s\n", r->bytes_per_s / c->line_size, r->cpu_percent,
           r->peak_kib / 1024, r->stolen_percent, s->strategy.about);
}

void print_table(const comparison *c)
{
    char share[40] = "delivered";

    if (isnan(c->baseline->median.delivered))
        snprintf(share, sizeof share, "of %s", c->baseline->strategy.label);
    printf("%-11s %-23s %7s %s\n", "", "---- quiet wait, ms ---", "request",
           "--------- busy lines --------");
    printf("%-11s %7s %7s %7s %7s %11s %7s %9s %4s %5s %6s\n", "strategy", "p50", "p99", "max",
           "p99", share, "late", "a second", "CPU", "MiB", "stolen");
    for (const summary *s = c->rows; s < c->rows + c->count; s++)
        print_row(c, s);
}

void print_legend(void)
{
    printf(
        "\nEach figure is the median of %" PRIu64 " run%s of %" PRIu64
        " ms, except \"max\", which is the worst.\n"
        "A \"request\" is other work on the loop, such as a health check. \"late\" is the p99 of\n"
        "the busy lines' wait, in ms. \">\" means that the run ended before the wait did.\n"
        "\"stolen\" is the time that other programs took from the benchmark's cores.\n\n",
        settings.repeats, settings.repeats == 1 ? "" : "s", settings.milliseconds);
}
