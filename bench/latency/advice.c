/* What the table says, in an operator's terms: how the drains compare, and which this load needs.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "result.h"
#include "settings.h"

/* A drain keeps up with this share of a set rate or, with none, of the baseline's throughput. */
static const double of_rate = 0.97, of_baseline = 0.8;

static const summary *find(const table *t, const drain *d)
{
    for (const summary *s = t->rows; s < t->rows + t->count; s++)
        if (strcmp(s->drain->name, d->name) == 0)
            return s;
    return NULL;
}

static void compare(const table *t, const summary *ours)
{
    const drain *const rivals[] = {&capped_drain, &one_read_drain, &fifo_drain};

    for (size_t i = 0; i < sizeof rivals / sizeof(drain *); i++) {
        const summary *rival = find(t, rivals[i]);

        if (rival && !is_cut(rival, rival->median.p99) && !is_cut(ours, ours->median.p99))
            printf("%s's p99 is %.2f times %s's.\n", rival->drain->name,
                   rival->median.p99 / ours->median.p99, ours->drain->name);
    }
    if (ours == t->baseline || ours->cpu_speed.low == 0 || settings.repeats == 1)
        return;
    printf("In the same CPU time, %s does %.0f%% (%.0f to %.0f) of %s's work.\n", ours->drain->name,
           100 * ours->cpu_speed.median, 100 * ours->cpu_speed.low, 100 * ours->cpu_speed.high,
           t->baseline->drain->name);
}

static double lines_per_s(const table *t, const summary *s)
{
    return s->median.bytes_per_s / t->line_size;
}

static bool keeps_up(const table *t, const summary *s)
{
    if (settings.rate)
        return lines_per_s(t, s) >= of_rate * (double)settings.rate;
    return !s->drain->unloaded && s->speed.median >= of_baseline;
}

static bool meets_target(const summary *s)
{
    return s->median.p99 <= (double)settings.target_us && !is_cut(s, s->median.p99);
}

/* Whether every run of one waited less than every run of the other, by more than the noise. */
static bool clearly_quicker(const summary *s, const summary *than)
{
    return than->low.p99 - s->high.p99 > fmax(s->median.feeder_late, than->median.feeder_late);
}

/* Names the first drain that will do, since the simplest come first. */
static void recommend(const table *t)
{
    const summary *choice = NULL;
    bool any_keeps_up = false, noisy = false;

    for (const summary *s = t->rows; s < t->rows + t->count && !choice; s++) {
        if (!keeps_up(t, s))
            continue;
        any_keeps_up = true;
        if (meets_target(s))
            choice = s;
        else if (!is_cut(s, s->median.p99) &&
                 s->low.p99 - s->high.feeder_late <= (double)settings.target_us)
            noisy = true;
    }
    printf("For a p99 within %g ms (--target-us), ", (double)settings.target_us / 1e3);
    if (settings.rate && !any_keeps_up)
        puts("no drain will do: none keeps up, and yielding adds no capacity.");
    else if (choice == t->baseline)
        printf("%s is fine.\n", choice->drain->name);
    else if (choice ? keeps_up(t, t->baseline) && !clearly_quicker(choice, t->baseline) : noisy)
        puts("there is no advice: noise exceeds the difference. Is something else running?");
    else if (choice)
        printf("use %s: the first here that does it and keeps up.\n", choice->drain->name);
    else
        puts("no drain here will do.");
}

/* The most lines a second that the loop could clear, or 0 if the run does not show it. */
static double capacity(const table *t)
{
    const scenario *shape = settings.shape;

    if (shape->burst_ms || shape->costly_every || shape->changes || settings.consumer_rate ||
        settings.ramp || settings.docker)
        return 0;
    if (!settings.rate || !keeps_up(t, t->baseline))
        return lines_per_s(t, t->baseline) * 100 / t->baseline->median.cpu_percent;
    return settings.sink_ns ? 1e9 / (double)settings.sink_ns : 0;
}

/* A loop stalls when its lines need all of its time, or when many wait at once. */
static void print_limits(const table *t)
{
    const double most = capacity(t), backlog = most * (double)settings.target_us / 1e6;

    if (settings.rate)
        printf(
            "%" PRIu64
            " lines a second at %g us a line need %.0f%% of the loop, and reading adds to that.\n",
            settings.rate, (double)settings.sink_ns / 1e3, 100 * share_of_loop());
    else if (most > 0)
        puts("Here lines come as fast as they can be sent. For your own load, set --rate.");
    if (most > 0)
        printf("Greedy stalls before lines reach %.0f a second. It also misses the target if the\n"
               "largest backlog, of all containers together, is over %.0f lines (%.0f KB).\n",
               most, backlog, backlog * t->line_size / 1e3);
}

void print_advice(const table *t)
{
    const summary *timed = find(t, &timed_drain), *ours = timed ? timed : find(t, &fair_drain);

    if (t->baseline->drain->unloaded)
        return;
    if (ours)
        compare(t, ours);
    putchar('\n');
    print_limits(t);
    recommend(t);
    putchar('\n');
}
