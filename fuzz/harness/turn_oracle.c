#include "turn_oracle.h"

#include <inttypes.h>

#include "check.h"

#define SECOND UINT64_C(1000000000)
#define HOUR (3600 * SECOND)

struct turns turns;

static struct {
    unmux_queue queue;
    ref_queue ref;
    unmux_serve *serve;
    uint64_t time, skew, start, reading;
    size_t all_readings, readings, visits;
    uintptr_t serving; /* not a pointer, since the member may be freed */
    unmux_budget used; /* by the last visit */
    bool removed, again, ended, yielded;
} loop;

void start_turns(unmux_serve *serve)
{
    memset(&loop, 0, sizeof loop);
    ref_queue_init(&loop.ref);
    loop.serve = serve;
    loop.time = HOUR;
    turns = (struct turns){0};
}

void set_pace(pace chosen)
{
    static const char *const clocks[] = {"no", "an exact", "a coarse", "a standing", "a jumping"};

    NOTE("Turns have %s clock: %" PRIu64 " ns with one, %zu bytes and %zu frames without",
         clocks[chosen.clock], chosen.duration, chosen.budget.bytes, chosen.budget.frames);
    turns.pace = chosen;
    turns.budget.bytes = chosen.budget.bytes ? chosen.budget.bytes : UNMUX_TURN_BYTES;
    turns.budget.frames = chosen.budget.frames ? chosen.budget.frames : UNMUX_TURN_FRAMES;
    turns.duration = chosen.duration > SECOND ? SECOND : chosen.duration;
    if (chosen.duration == 0)
        turns.duration = UNMUX_TURN_NS;
}

static uint64_t read_clock(void)
{
    const clock_kind kind = turns.pace.clock;

    CHECK_EQ(loop.readings++, loop.visits); /* at the start, and after each visit */
    if (kind == JUMPING_CLOCK && ++loop.all_readings % turns.pace.jump_every == 0)
        loop.skew = ++turns.jumps % 2 * HOUR;
    loop.reading = kind == STANDING_CLOCK ? HOUR
                   : kind == COARSE_CLOCK ? loop.time >> 20 << 20
                                          : loop.time + loop.skew;
    if (loop.visits == 0)
        loop.start = loop.reading;
    return loop.reading;
}

double do_work(unmux_budget work, uint64_t nanoseconds)
{
    loop.time += nanoseconds;
    if (turns.pace.clock != NO_CLOCK)
        return (double)nanoseconds / (double)turns.duration;
    const double bytes = (double)work.bytes / (double)turns.budget.bytes;
    const double frames = (double)(work.frames + !work.frames) / (double)turns.budget.frames;

    return bytes > frames ? bytes : frames;
}

static void set_queued(member *m, bool queued)
{
    turns.queued = turns.queued - m->queued + queued;
    m->queued = queued;
}

void wake_member(member *m)
{
    if ((uintptr_t)m == loop.serving && !m->node.context)
        loop.serving = 0; /* a new member has the old one's memory */
    if ((uintptr_t)m == loop.serving) {
        loop.removed = false;
        loop.again = true;
    }
    m->node.context = m;
    set_queued(m, true);
    ref_queue_wake(&loop.ref, &m->ref);
    unmux_queue_wake(&loop.queue, &m->node);
    CHECK(unmux_queue_pending(&loop.queue));
}

void remove_member(member *m)
{
    if ((uintptr_t)m == loop.serving)
        loop.removed = true;
    set_queued(m, false);
    ref_queue_remove(&loop.ref, &m->ref);
    unmux_queue_remove(&loop.queue, &m->node);
    CHECK_EQ(unmux_queue_pending(&loop.queue), turns.queued > 0);
}

void end_turn(void)
{
    loop.ended = loop.ref.ended = true;
    unmux_queue_end_turn(&loop.queue);
}

static void expect_room_for(unmux_budget grant)
{
    CHECK(!loop.ended && grant.bytes > 0 && grant.frames > 0);
    if (turns.pace.clock == NO_CLOCK) {
        CHECK_LE(grant.bytes, turns.budget.bytes - turns.spent.bytes);
        CHECK_LE(grant.frames, turns.budget.frames - turns.spent.frames);
    } else {
        CHECK_EQ(loop.readings, loop.visits + 1);
        CHECK_LE(loop.reading, loop.start + turns.duration - 1);
        /* Whatever the clock says, work that no machine could do in the time ends the turn. */
        CHECK_LE(turns.spent.frames + (uint64_t)grant.frames, turns.duration);
        CHECK_LE(turns.spent.bytes + (uint64_t)grant.bytes, 256 * turns.duration);
    }
}

/* Tells the reference what has happened, now that the clock has been read, and asks for a visit. */
static bool is_visit_due(void)
{
    if (loop.visits > 0)
        ref_queue_served(&loop.ref, loop.used, loop.yielded, loop.reading);
    else if (turns.pace.clock != NO_CLOCK)
        ref_queue_turn_for(&loop.ref, turns.duration, loop.reading);
    else
        ref_queue_turn(&loop.ref, turns.budget);
    return ref_queue_visit(&loop.ref);
}

static unmux_status visit(void *context, unmux_budget *budget)
{
    member *m = context;
    const unmux_budget grant = *budget;

    CHECK(m->queued);
    expect_room_for(grant);
    CHECK(is_visit_due() && &m->ref == loop.ref.node);
    CHECK_EQ(grant.bytes, loop.ref.grant.bytes);
    CHECK_EQ(grant.frames, loop.ref.grant.frames);
    loop.visits++;
    loop.serving = (uintptr_t)m;
    loop.removed = loop.again = false;
    const unmux_status status = loop.serve(m, budget);

    loop.serving = 0;
    loop.yielded = status == UNMUX_YIELDED;
    if (!loop.removed)
        set_queued(m, loop.again || loop.yielded);
    loop.used.bytes = budget->bytes < grant.bytes ? grant.bytes - budget->bytes : 0;
    loop.used.frames = budget->frames < grant.frames ? grant.frames - budget->frames : 1;
    turns.spent.bytes += loop.used.bytes;
    turns.spent.frames += loop.used.frames;
    return status;
}

/* Whether the turn has had its time, or more work than a real sink can do in it. */
static bool is_over(void)
{
    if (turns.pace.clock == NO_CLOCK)
        return turns.spent.bytes == turns.budget.bytes || turns.spent.frames == turns.budget.frames;
    return loop.reading < loop.start || loop.reading - loop.start >= turns.duration ||
           turns.spent.frames > turns.duration / 4 || turns.spent.bytes > 16 * turns.duration ||
           turns.spent.bytes == SIZE_MAX;
}

bool take_turn(void)
{
    const bool timed = turns.pace.clock != NO_CLOCK;

    NOTE("Turn");
    turns.spent = (unmux_budget){0, 0};
    loop.readings = loop.visits = 0;
    loop.ended = false;
    const bool more =
        timed ? unmux_queue_turn_for(&loop.queue, turns.pace.duration, read_clock, visit)
              : unmux_queue_turn(&loop.queue, turns.pace.budget, visit);

    CHECK_EQ(more, turns.queued > 0);
    CHECK_EQ(unmux_queue_pending(&loop.queue), more);
    CHECK_EQ(loop.readings, timed ? loop.visits + 1 : 0);
    CHECK(!more || loop.ended || is_over());
    CHECK(!is_visit_due());
    return more;
}
