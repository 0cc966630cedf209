#include "bounds.h"

#include "check.h"
#include "turns.h"

enum {
    LOOK = 4,
    LOOK_BYTES = 2048,
    YOUTH = 512,
    ALONE = 64,
    HEAD_START = 512
};

static struct {
    totals now;
    double visit, one;      /* V and S */
    double look_lead, lead; /* the most of their head starts that looks and messages have used */
    double message_excess;  /* what messages have had, over seven times the rest */
    size_t backlogs, most_queued;
    size_t first_young;    /* endless ones that woke before any visit, and must be young */
    double first_grown;    /* when their youth must have ended */
    const account *holder; /* of the backlogs' stay */
    double stay;
    uint64_t unread;
    bool changed;
} run;

static double least(double a, double b)
{
    return a < b ? a : b;
}

static double most(double a, double b)
{
    return a > b ? a : b;
}

/* The queue measures each visit to a 65,536th of a turn. */
static double rounding(const totals *since)
{
    return (double)(run.now.visits - since->visits + 1) / 65536;
}

void start_bounds(void)
{
    memset(&run, 0, sizeof run);
    run.first_grown = 1e30;
}

void allow_for_frames(double one)
{
    run.one = most(run.one, one);
    run.visit = most(run.visit, turns.pace.clock == NO_CLOCK ? 1 : 0.5 + 4 * one);
}

void allow_for_change(double many)
{
    run.visit = most(run.visit, many);
    run.changed = true;
}

void note_waking(account *a, bool endless)
{
    *a = (account){.woke = run.now,
                   .served = run.now,
                   .others = turns.queued,
                   .endless = endless,
                   .skips_look = a->steps > LOOK};
    if (turns.queued >= run.most_queued)
        run.most_queued = turns.queued + 1;
}

static bool must_be_message(const account *a)
{
    const double all = run.now.all - a->woke.all, crowded = run.now.crowded - a->woke.crowded;

    return a->work < 0.18 || crowded + (all - crowded) / ALONE + rounding(&a->woke) < YOUTH;
}

void check_not_starving(const account *a)
{
    const double v = run.visit, round = (double)run.most_queued * (8 + v);

    CHECK(run.now.all - a->served.all <= 8 * (round + HEAD_START + 2 * v + rounding(&a->served)));
}

/* Lower lists get nothing during a head start, and then no more than the higher. */
static void check_wait(level now, level woke, double slack)
{
    CHECK(now.early == woke.early);
    CHECK(now.below - woke.below <= now.above - woke.above + slack);
}

static void check_waits(const account *a)
{
    const double v = run.visit, error = rounding(&a->woke);

    check_not_starving(a);
    if (!a->skips_look && a->steps == 0)
        check_wait(run.now.looks, a->woke.looks, 2 * v + error);
    if (!a->skips_look && a->steps == 0 && turns.pace.clock != NO_CLOCK && !run.changed)
        CHECK_LE(run.now.look_visits - a->woke.look_visits, LOOK * (2 * a->others + 1));
    if (must_be_message(a))
        check_wait(run.now.messages, a->woke.messages, 6 * v + error);
}

/* Backlogs take stays in rotation, and leave them holding no buffer. */
static void check_stay(account *a, double cost, uint64_t unread)
{
    const double stay = turns.pace.clock == NO_CLOCK ? 1 : 4;

    if (a != run.holder) {
        if (run.holder && run.holder->stays > 1 /* the first was seen in part */) {
            CHECK(run.stay >= 0.75 * stay - 0.01);
            CHECK(run.changed || run.one >= stay / 4 || run.unread <= LOOK_BYTES);
        }
        run.now.stays++;
        CHECK_LE(run.now.stays - a->served.stays, run.most_queued);
        a->stays++;
        run.holder = a;
        run.stay = 0;
    }
    run.stay = run.backlogs > 1 ? run.stay + cost : 0;
    run.unread = unread;
    CHECK(run.stay <= 2 * stay + run.visit + 0.01);
}

static void add_to(level *l, double *lead, bool below, double cost)
{
    if (below && *lead + rounding(&(totals){0}) < HEAD_START)
        l->early += cost;
    *(below ? &l->below : &l->above) += cost;
    *lead = most(*lead + (below ? -cost : cost), 0);
}

/* One that is no longer young goes through each higher list once more, at most. */
static void note_growing(account *a, double cost)
{
    const double young = 1.5 + 2 * run.visit; /* the most work in a look and a fresh stay */
    const bool first = a->endless && a->woke.visits == 0;

    if (a->endless && !a->is_backlog &&
        (run.now.all - a->woke.all > ALONE * (YOUTH + rounding(&a->woke)) ||
         (first && run.now.all > run.first_grown + rounding(&a->woke))))
        a->grown += cost;
    if (!a->is_backlog && a->grown > young + 2 + run.visit) {
        a->is_backlog = true;
        run.backlogs++;
    }
    a->work += cost;
    if (first && !a->was_young && a->work > young) {
        a->was_young = true;
        if (++run.first_young == 2)
            run.first_grown = run.now.all + cost + YOUTH;
    }
}

void check_visit(account *a, unmux_budget used, double cost, uint64_t unread)
{
    const size_t quarters = (used.bytes + LOOK_BYTES / LOOK - 1) / (LOOK_BYTES / LOOK);
    const bool may_be_look = !a->skips_look && a->steps < LOOK && a->work < 1.01;

    if (turns.pace.clock != NO_CLOCK && turns.pace.clock != EXACT_CLOCK)
        return;
    CHECK(cost <= run.visit);
    cost = least(cost, YOUTH);
    if (!a->skips_look && a->steps == 0)
        CHECK(used.frames <= LOOK && used.bytes <= LOOK_BYTES);
    check_waits(a);
    if (a->is_backlog)
        check_stay(a, cost, unread);
    if (run.backlogs > 0)
        run.message_excess = most(run.message_excess + (must_be_message(a) ? cost : -7 * cost), 0);
    CHECK(run.message_excess <= 7 * (HEAD_START + 2 * run.visit + rounding(&(totals){0})));

    add_to(&run.now.looks, &run.look_lead, !may_be_look, cost);
    add_to(&run.now.messages, &run.lead, a->is_backlog, cost);
    run.now.crowded += turns.queued - run.backlogs > 1 ? cost : 0;
    note_growing(a, cost);
    run.now.all += cost;
    run.now.visits++;
    run.now.look_visits += may_be_look;
    a->steps += (size_t)most(most((double)quarters, (double)used.frames), 1);
    a->served = run.now;
}
