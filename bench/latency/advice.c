/* One answer for the load that was measured. It says nothing of any other load. */

#include "result.h"
#include "settings.h"

/* A strategy keeps up if it delivers this share of a set rate or, with none, of the baseline's. */
static const double of_rate = 0.98;
static const double of_baseline = 0.8;

/* Once other programs take more of a core than this, they decide the p99. */
static const double most_stolen_percent = 2;

/* A loop that falls behind with less than this was not sent the load. */
static const double saturated_cpu_percent = 80;

static double share_delivered(const summary *s)
{
    return settings.rate ? s->median.delivered : s->speed.median;
}

static bool keeps_up(const summary *s)
{
    return share_delivered(s) >= (settings.rate ? of_rate : of_baseline);
}

static bool is_prompt(const summary *s)
{
    return s->median.p99 <= (double)settings.target_us && s->median.p99 < s->low.cut;
}

/* The rows that an answer may name. Each is NULL if there is none. */
typedef struct shortlist {
    const summary *simplest;
    const summary *choice;   /* the simplest that is prompt and keeps up */
    const summary *quickest; /* for a quiet message */
    const summary *fullest;  /* it delivers the most */
} shortlist;

static bool is_simpler(const summary *s, const summary *than)
{
    return !than || s->strategy.order < than->strategy.order;
}

static shortlist shortlist_of(const comparison *c)
{
    shortlist list = {0};

    for (const summary *s = c->rows; s < c->rows + c->count; s++) {
        if (!s->strategy.advice)
            continue;
        if (is_simpler(s, list.simplest))
            list.simplest = s;
        if (is_prompt(s) && keeps_up(s) && is_simpler(s, list.choice))
            list.choice = s;
        if (!list.quickest || s->median.p99 < list.quickest->median.p99)
            list.quickest = s;
        if (!list.fullest || share_delivered(s) > share_delivered(list.fullest))
            list.fullest = s;
    }
    return list;
}

static double mean_stolen_percent(const comparison *c)
{
    double sum = 0;

    for (const summary *s = c->rows; s < c->rows + c->count; s++)
        sum += s->median.stolen_percent;
    return sum / (double)c->count;
}

/* Whether a quiet message was late even with no load, and not because of its own work. */
static bool is_late_when_idle(const comparison *c)
{
    const double own_us = (double)(settings.probe_frames * settings.sink_ns) / 1e3;

    for (const summary *s = c->rows; s < c->rows + c->count; s++)
        if (s->strategy.unloaded && s->median.p99 > 2 * own_us + (double)settings.target_us)
            return true;
    return false;
}

static const char *or_over(double wait, double cut)
{
    return wait >= cut ? "over " : "";
}

/* The quiet connection's wait, and who pays for it. */
static void describe(FILE *out, const comparison *c, const summary *s)
{
    const result *r = &s->median;

    fprintf(out, "  %s: quiet p99 %s%.2f ms; ", s->strategy.label, or_over(r->p99, s->low.cut),
            r->p99 / 1e3);
    if (settings.rate)
        fprintf(out, "delivers %.1f%% of the offered lines", 100 * share_delivered(s));
    else
        fprintf(out, "delivers %.1f%% as many lines as %s", 100 * share_delivered(s),
                c->baseline->strategy.label);
    if (!isnan(r->busy_p99))
        fprintf(out, ", %s%.2f ms late at p99", or_over(r->busy_p99, s->low.busy_cut),
                r->busy_p99 / 1e3);
    fputs(".\n", out);
}

static void contrast(FILE *out, const comparison *c, const summary *s, const summary *other)
{
    describe(out, c, s);
    if (other != s)
        describe(out, c, other);
}

/* Says why the runs prove nothing, and returns true, if that is so. Noise can only make a strategy
 * look worse, so it does not matter if even the simplest one will do. */
static bool print_doubt(FILE *out, const comparison *c, const shortlist *list)
{
    const bool simplest_will_do = list->choice == list->simplest;
    const double stolen = mean_stolen_percent(c);

    if (list->simplest->median.samples < FEWEST_SAMPLES)
        fprintf(out,
                "A run had only %.0f quiet messages, too few to judge. Raise --milliseconds.\n",
                list->simplest->median.samples);
    else if (!simplest_will_do && stolen > most_stolen_percent)
        fprintf(out,
                "This machine is too noisy to judge: other programs took %.0f%% of a core.\n"
                "Stop them, and run this again.\n",
                stolen);
    else if (!simplest_will_do && is_late_when_idle(c))
        fputs("This machine is too noisy to judge: it misses the target with no load at all.\n",
              out);
    else
        return false;
    return true;
}

static void print_compromise(FILE *out, const comparison *c, const shortlist *list)
{
    if (!keeps_up(list->fullest) && !settings.consumer_rate &&
        list->fullest->median.cpu_percent < saturated_cpu_percent) {
        fputs("The benchmark cannot judge: its sender did not reach this rate.\n", out);
        return;
    }
    if (!keeps_up(list->fullest))
        fputs("One loop cannot keep up with this load, and yielding adds no capacity.\n", out);
    else if (is_prompt(list->quickest))
        fputs("No strategy both meets the target and keeps up.\n", out);
    else
        fputs("No strategy meets the target.\n", out);
    fprintf(out, "For the shortest quiet wait:\n%s\n", list->quickest->strategy.advice);
    contrast(out, c, list->quickest, list->fullest);
}

void print_advice(FILE *out, const comparison *c)
{
    const shortlist list = shortlist_of(c);

    if (!list.simplest)
        return;
    if (!settings.rate)
        fputs("No --rate was given, so this is the scenario's load, which may exceed yours.\n",
              out);
    fprintf(out, "Answer, for a quiet p99 within %g ms (--target-us):\n",
            (double)settings.target_us / 1e3);
    if (share_of_loop() >= 1) {
        fprintf(
            out,
            "One loop cannot keep up: these lines need %.0f%% of its time, before any reading.\n"
            "Make them cheaper, or share them among threads.\n",
            100 * share_of_loop());
        contrast(out, c, list.quickest, list.fullest);
    } else if (print_doubt(out, c, &list)) {
        return;
    } else if (list.choice) {
        fprintf(out, "%s\n", list.choice->strategy.advice);
        contrast(out, c, list.choice, list.simplest);
    } else {
        print_compromise(out, c, &list);
    }
}
