#include "promises.h"

#include "harness.h"

/* The worst tuning that is allowed for. Lengths are in turns. */
enum {
    LONGEST_SLICE = 128,
    LANE_BURST = 1024,   /* what the lane may take beyond its share */
    FASTEST_CREDIT = 7,  /* turns of the round that earn the lane one, at best */
    SLOWEST_CREDIT = 16, /* and at worst, after what the backlogs spend */
    LONGEST_WAIT = 512,  /* for a full output, as it is priced */
    WAIT_DIVISOR = 32,   /* of a wait, as it counts toward rank */
    MEMORY = 24000,      /* a sleep of this long halves a connection's use */
    BACKLOG_USE = 16     /* what it may add to that to outlast a slice, or to empty a full socket */
};

#define UNITS_PER_TURN 65536.0

static struct {
    totals now;
    double last_skip_at;   /* the work done by then */
    double credit_spent;   /* by messages, at most */
    double longest_visit;  /* so far, by any measure */
    double longest_time;   /* so far, by the clock; at least a turn */
    double smallest_visit; /* of the costliest traffic: one frame */
    size_t connections;
    size_t backlogs;
    bool has_changed;
} run;

static struct {
    double ns;
    double byte;
    double frame;
} work_for;

static struct {
    uint64_t last_visit_at;
    uint64_t used; /* bytes, since the last wait for room */
    uint64_t room; /* bytes, between that wait and the one before */
    double wait;
} output;

static bool clock_is_honest(void)
{
    return turns.pace.clock == NO_CLOCK || turns.pace.clock == EXACT_CLOCK;
}

static double time_as_work(uint64_t ns)
{
    return (double)ns * work_for.ns;
}

static double work_of(unmux_budget used, uint64_t ns)
{
    const double bytes = (double)used.bytes * work_for.byte;
    const double frames = MAX((double)used.frames, 1) * work_for.frame;

    /* The queue rounds each visit up. */
    return MAX(time_as_work(ns), MAX(bytes, frames)) + 1 / UNITS_PER_TURN;
}

static double output_as_work(size_t bytes)
{
    output.used += bytes;
    output.last_visit_at = turns.time;
    if (output.used >= 2 * output.room)
        return 0;
    return output.wait * (double)bytes / (double)output.room;
}

static void note_turn(void)
{
    if (!loop.output_is_full)
        return;
    output.wait = MAX(1, MIN(time_as_work(turns.time - output.last_visit_at), LONGEST_WAIT));
    output.room = output.used;
    output.used = 0;
}

void start_promises(void)
{
    loop.before_turn = note_turn;
    memset(&run, 0, sizeof run);
    memset(&output, 0, sizeof output);
    run.longest_time = 1;
    work_for.ns = turns.pace.clock == NO_CLOCK ? 0 : 1 / (double)turns.duration;
    work_for.byte = 1 / (double)turns.budget.bytes;
    work_for.frame = 1 / (double)turns.budget.frames;
}

void allow_for_traffic(const traffic *t)
{
    const size_t bytes = MIN(t->frame_size, SCRAP_SIZE);
    const uint64_t ns = t->visit_ns + 2 * t->read_ns + t->call_ns + loop.watch_ns;
    const double work = work_of((unmux_budget){bytes, 1}, ns);

    run.smallest_visit = MAX(run.smallest_visit, work);
}

void allow_for_change(void)
{
    run.has_changed = true;
}

void skip_time(uint64_t work)
{
    NOTE("Skip %g turns", (double)work / UNITS_PER_TURN);
    turns.queue.charged_ += work;
    turns.queue.lane_debt_ = 0;
    run.now.skipped += (double)work / UNITS_PER_TURN;
    run.last_skip_at = run.now.work;
    run.credit_spent = 0;
}

static double awake_for(const account *a)
{
    return run.now.work + run.now.skipped - a->woke_at;
}

/* Backlogs all wake in the first poll. The queue may take a long visit for a pause, and count less
 * of it, so their age may be less than the work that has been done. */
static void begin_wait(account *a)
{
    const double backlog_age = run.now.work / run.longest_time + run.now.skipped;
    const double credit = MIN(backlog_age / WAIT_DIVISOR, LANE_BURST) - run.credit_spent;

    a->headroom = credit - (a->use + BACKLOG_USE + awake_for(a) / WAIT_DIVISOR);
    a->waiting_since = run.now;
}

void note_input(account *a, uint64_t bytes)
{
    const double slept = MIN(run.now.skipped - a->waiting_since.skipped, 5 * MEMORY);

    a->is_backlog = bytes == ENDLESS && a->sender.traffic->socket_size == 0;
    a->use *= MEMORY / (MEMORY + slept);
    a->woke_at = run.now.work + run.now.skipped;
    run.backlogs += a->is_backlog;
    run.connections += a->sender.sent == 0;
    begin_wait(a);
}

static double lane_work_beside(double round_work)
{
    const double charged = round_work / FASTEST_CREDIT + LANE_BURST + 2 + run.longest_visit;

    return charged * run.longest_time;
}

/* A skip stands for many rounds, which refill the lane's credit, so it ends every wait. */
static void check_not_starved(const account *a)
{
    const double round = (double)run.connections * (LONGEST_SLICE + run.longest_visit);
    const double waited = run.now.work - MAX(a->waiting_since.work, run.last_skip_at);

    CHECK(waited <= round || waited <= round + lane_work_beside(round));
}

/* A light message waits only for the poll, and for a slice that the lane has begun. */
static void check_not_overtaken(const account *a)
{
    const double unavoidable = 3 + 2 * run.longest_visit;
    const double other_messages = run.now.messages - a->waiting_since.messages;
    const bool was_skipped = run.now.skipped > a->waiting_since.skipped;

    if (!a->is_backlog && !was_skipped && a->headroom > 2 * (other_messages + unavoidable))
        CHECK(run.now.backlogs - a->waiting_since.backlogs <= unavoidable);
}

static void check_steady_visit(double work)
{
    const bool is_counted = turns.pace.clock == NO_CLOCK;

    CHECK(is_counted || work <= 0.5 + 4 * run.smallest_visit);

    /* The lane reads for a turn and four calls of the sink, and a frame cut at either end adds a
     * call. All that must fit in its longest slice, which is two turns. */
    if (6 * run.smallest_visit < 1)
        CHECK_LE(loop.buffers, 2);
}

static void record_visit(account *a, const visit *v, double work)
{
    const bool ran_dry = !v->has_more;
    const double credit = work + (ran_dry ? 1 : 0);

    run.now.work += work;
    if (a->is_backlog) {
        run.now.backlogs += work;
        run.credit_spent = MAX(0, run.credit_spent - work / run.longest_time / SLOWEST_CREDIT);
    } else {
        run.now.messages += credit;
        run.credit_spent += 1.1 * credit;
    }
    a->visits++;
    a->frames += v->used.frames;
    a->work += work;
    a->use += work + (ran_dry ? 1 + awake_for(a) / WAIT_DIVISOR : 0);
    if (ran_dry && a->sender.drained - a->drained_when_dry > BUFFER_SIZE / 2)
        a->use += BACKLOG_USE + awake_for(a) / WAIT_DIVISOR;
    if (ran_dry)
        a->drained_when_dry = a->sender.drained;
}

void check_visit(const visit *v)
{
    account *a = (account *)v->sender;
    const double loop_work = work_of(v->used, v->ns);
    const double output_work = output_as_work(v->used.bytes);
    const double work = MAX(loop_work, output_work);

    if (!clock_is_honest())
        return;
    run.longest_visit = MAX(run.longest_visit, work);
    run.longest_time = MAX(run.longest_time, time_as_work(v->ns));
    check_not_starved(a);
    check_not_overtaken(a);
    if (!run.has_changed)
        check_steady_visit(work);
    record_visit(a, v, work);
    begin_wait(a);
}

static void check_backlog(const account *a)
{
    const double round_work = run.now.backlogs - lane_work_beside(run.now.work);
    const double equal_share = round_work / (double)run.backlogs;
    const double slice_ratio = 3 / (8 + run.longest_visit); /* of the shortest to the longest */
    const double visits = (double)a->visits;

    CHECK(a->work >= slice_ratio * equal_share - LONGEST_SLICE - run.longest_visit);

    /* Needlessly small visits waste the loop. A counted turn may leave room for no more. */
    if (!run.has_changed && turns.pace.clock != NO_CLOCK && visits > 64)
        CHECK(a->work / visits > 0.08 || (double)a->frames / visits > 32);
}

void check_account(const account *a)
{
    if (!clock_is_honest() || a->sender.drained == a->sender.sent)
        return;
    check_not_starved(a);
    check_not_overtaken(a);
    if (a->is_backlog)
        check_backlog(a);
}
