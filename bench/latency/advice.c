/* What the table says: how the drains compare, and which of them this load needs. */
#include <stdio.h>
#include <string.h>

#include "result.h"
#include "settings.h"

/* A throughput within this share of another is as good: runs differ by that much. */
static const double as_fast = 0.95;

static const summary *find(const summary *rows, size_t count, const drain *d)
{
    for (const summary *s = rows; s < rows + count; s++)
        if (strcmp(s->drain->name, d->name) == 0)
            return s;
    return NULL;
}

static void compare_waits(const summary *rival, const summary *ours)
{
    const bool above = is_cut(rival, rival->median.p99), below = is_cut(ours, ours->median.p99);

    if (above && below)
        return;
    printf("%s's p99 is %s%s%.1f times %s's.\n", rival->drain->name, above ? "at least " : "",
           below ? "at most " : "", rival->median.p99 / ours->median.p99, ours->drain->name);
}

static void compare(const summary *rows, size_t count, const summary *greedy)
{
    const drain *const rivals[] = {&capped_drain, &one_read_drain, &batched_drain};
    const summary *timed = find(rows, count, &timed_drain);
    const summary *ours = timed ? timed : find(rows, count, &fair_drain);

    for (size_t i = 0; ours && i < 3; i++) {
        const summary *rival = find(rows, count, rivals[i]);

        if (rival)
            compare_waits(rival, ours);
    }
    if (ours && greedy && greedy->median.bytes_per_s > 0)
        printf("%s has %.0f%% of greedy's throughput.\n", ours->drain->name,
               100 * ours->median.bytes_per_s / greedy->median.bytes_per_s);
}

static bool meets_target(const summary *s)
{
    return s->median.p99 <= (double)settings.target_us && !is_cut(s, s->median.p99);
}

/* Of the drains that meet the target and are as fast as any that does, the one that waits least.
 * If none meets it, the one that comes nearest. */
static const summary *best(const summary *rows, size_t count)
{
    const summary *found = NULL;
    double fastest = 0;

    for (const summary *s = rows; s < rows + count; s++)
        if (meets_target(s) && s->median.bytes_per_s > fastest)
            fastest = s->median.bytes_per_s;
    for (const summary *s = rows; s < rows + count; s++)
        if (!s->drain->unloaded && !is_cut(s, s->median.p99) &&
            s->median.bytes_per_s >= as_fast * fastest &&
            (!found || s->median.p99 < found->median.p99))
            found = s;
    return found;
}

static void print_choice(const summary *s)
{
    if (s->drain->turn_ns)
        printf("timed, with turns of %.0f us", (double)s->drain->turn_ns / 1e3);
    else
        fputs(s->drain->name, stdout);
    printf(" (p99 %.3f ms, %.0f MB/s).\n", s->median.p99 / 1e3, s->median.bytes_per_s / 1e6);
}

void print_advice(const summary *rows, size_t count)
{
    const summary *greedy = find(rows, count, &greedy_drain),
                  *idle = find(rows, count, &idle_drain);
    const summary *choice = best(rows, count);
    const double target = (double)settings.target_us;

    compare(rows, count, greedy);
    printf("\nFor a p99 within %g ms (--target-us), ", target / 1e3);
    if (greedy && meets_target(greedy)) {
        puts("greedy is fine.\n");
        return;
    }
    if (choice) {
        fputs(meets_target(choice) ? "use " : "no drain here will do. The nearest is ", stdout);
        print_choice(choice);
    } else {
        puts("no drain here will do.");
    }
    if (idle && !meets_target(idle))
        puts("This machine misses that even with no load. Is something else running?");
    /* Between bursts the loop rests, so its throughput is not its speed. */
    if (greedy && !settings.shape->burst_ms)
        printf(
            "Greedy is fine only while under %.0f KB wait at once, on all connections together.\n",
            greedy->median.bytes_per_s * target / 1e9);
    putchar('\n');
}
