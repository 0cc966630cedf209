#include "turns.h"

#include <inttypes.h>
#include <sys/param.h>

#include "check.h"

#define SECOND UINT64_C(1000000000)
#define HOUR (3600 * SECOND)

struct turns turns;

static struct {
    unmux_serve *serve;
    size_t all_readings; /* of the clock */
    size_t readings;     /* in this turn */
    size_t visits;       /* in this turn */
    uint64_t start;      /* the turn's first reading */
    uint64_t reading;    /* its latest */
    uintptr_t serving;   /* not a pointer, since the member may be freed */
    bool removed;        /* that member, during its visit */
    bool again;          /* it has been woken during its visit */
    bool ended;          /* the turn, by end_turn() */
} host;

void start_turns(unmux_serve *serve)
{
    memset(&host, 0, sizeof host);
    host.serve = serve;
    turns = (struct turns){0};
}

void set_pace(pace chosen)
{
    static const char *const clocks[] = {"no",        "an exact",   "a coarse",  "a standing",
                                         "a jumping", "a backward", "a wrapping"};

    NOTE("Turns have %s clock: %" PRIu64 " ns with one, %zu bytes and %zu frames without",
         clocks[chosen.clock], chosen.duration, chosen.budget.bytes, chosen.budget.frames);
    turns.pace = chosen;
    turns.budget.bytes = chosen.budget.bytes ? chosen.budget.bytes : UNMUX_TURN_BYTES;
    turns.budget.frames = chosen.budget.frames ? chosen.budget.frames : UNMUX_TURN_FRAMES;
    turns.duration = chosen.duration ? MIN(chosen.duration, SECOND) : UNMUX_TURN_NS;
    if (chosen.clock != NO_CLOCK) { /* the work that ends a turn, whatever the clock says */
        turns.budget.bytes = (size_t)MIN(32 * turns.duration, SIZE_MAX);
        turns.budget.frames = (size_t)(turns.duration + 1) / 2;
    }
}

static uint64_t tell_time(void)
{
    switch (turns.pace.clock) {
    case COARSE_CLOCK:
        return turns.time >> 20 << 20;
    case STANDING_CLOCK:
        return HOUR;
    case JUMPING_CLOCK:
        return turns.time + ++host.all_readings / turns.pace.jump_every % 2 * HOUR;
    case BACKWARD_CLOCK:
        return 0 - turns.time;
    case WRAPPING_CLOCK:
        return turns.time - SECOND;
    default:
        return turns.time;
    }
}

static uint64_t read_clock(void)
{
    CHECK_EQ(host.readings++, host.visits); /* at the start, and after each visit */
    host.reading = tell_time();
    if (host.visits == 0)
        host.start = host.reading;
    return host.reading;
}

static void set_queued(member *m, bool queued)
{
    turns.queued = turns.queued - m->queued + queued;
    m->queued = queued;
}

void wake_member(member *m)
{
    if ((uintptr_t)m == host.serving && !m->node.context)
        host.serving = 0; /* a new member has the old one's memory */
    if ((uintptr_t)m == host.serving) {
        host.removed = false;
        host.again = true;
    }
    m->node.context = m;
    set_queued(m, true);
    unmux_queue_wake(&turns.queue, &m->node);
    CHECK(unmux_queue_pending(&turns.queue));
}

void remove_member(member *m)
{
    if ((uintptr_t)m == host.serving)
        host.removed = true;
    set_queued(m, false);
    unmux_queue_remove(&turns.queue, &m->node);
    CHECK_EQ(unmux_queue_pending(&turns.queue), turns.queued > 0);
}

void end_turn(void)
{
    host.ended = true;
    unmux_queue_end_turn(&turns.queue);
}

static void expect_room_for(unmux_budget grant)
{
    CHECK(!host.ended && grant.bytes > 0 && grant.frames > 0);
    CHECK_LE(grant.frames, 128);
    CHECK_LE(grant.bytes, turns.budget.bytes - turns.spent.bytes);
    CHECK_LE(grant.frames, turns.budget.frames - turns.spent.frames);
    if (turns.pace.clock != NO_CLOCK) {
        CHECK_EQ(host.readings, host.visits + 1);
        CHECK_LE(host.reading - host.start, turns.duration - 1);
    }
}

static unmux_status checked_serve(void *context, unmux_budget *budget)
{
    member *m = context;
    const unmux_budget grant = *budget;

    CHECK(m->queued);
    expect_room_for(grant);
    host.visits++;
    host.serving = (uintptr_t)m;
    host.removed = host.again = false;
    const unmux_status status = host.serve(m, budget);

    host.serving = 0;
    if (!host.removed)
        set_queued(m, host.again || status == UNMUX_YIELDED);
    turns.spent.bytes += budget->bytes < grant.bytes ? grant.bytes - budget->bytes : 0;
    turns.spent.frames += budget->frames < grant.frames ? grant.frames - budget->frames : 1;
    return status;
}

bool take_turn(void)
{
    const bool timed = turns.pace.clock != NO_CLOCK;

    NOTE("Turn");
    turns.spent = (unmux_budget){0, 0};
    host.readings = host.visits = 0;
    host.ended = false;
    const bool more =
        timed ? unmux_queue_turn_for(&turns.queue, turns.pace.duration, read_clock, checked_serve)
              : unmux_queue_turn(&turns.queue, turns.pace.budget, checked_serve);

    CHECK_EQ(more, turns.queued > 0);
    CHECK_EQ(unmux_queue_pending(&turns.queue), more);
    CHECK_EQ(host.readings, timed ? host.visits + 1 : 0);
    CHECK(!more || host.ended || turns.spent.bytes == turns.budget.bytes ||
          turns.spent.frames == turns.budget.frames ||
          (timed && host.reading - host.start >= turns.duration));
    return more;
}
