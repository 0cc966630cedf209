/* Costs are in turns. The limits are the header's promises with some slack, so that they hold for
 * any sensible tuning of the scheduler, and fail for a wrong one. */
#include "load.h"

#include "buffers.h"
#include "check.h"
#include "turn_oracle.h"

enum {
    GROUPS = 4,
    GROUP_BYTES = 6,
    LOOK = 4, /* frames */
    LOOK_BYTES = 2048,
    CROWD = 16 /* queued connections */
};

/* How a connection that has more says so, or what follows its message. */
typedef enum habit {
    YIELDS,
    WAKES_ITSELF,
    REMOVES_AND_WAKES_ITSELF,
    IS_REPLACED, /* by a new connection, at once */
    HABITS
} habit;

typedef enum weight {
    QUIET,  /* a look is enough, and it is far within its share */
    MODEST, /* half a turn is enough, and it is within its share too */
    OTHER
} weight;

/* What the loop has spent so far. */
typedef struct ledger {
    double all;
    double looks; /* on visits that may have been looks */
    double heavy; /* on connections that have had more than a turn since they woke */
    size_t turns;
} ledger;

typedef struct group {
    struct sender *senders;
    size_t count, frame_size, period;
    uint64_t message;           /* in bytes, or 0 for no end */
    uint64_t frame_ns, call_ns; /* each visit takes a call's time, and its frames' */
    double frame_cost, call_cost;
    habit habit;
} group;

typedef struct sender {
    member member;
    const group *group;
    uint64_t left, had; /* of this message: bytes, and frames or quarters of a look's bytes */
    double stay, total; /* its cost since it woke, and since all backlogs settled */
    double debt;        /* its cost, less a small part of the loop's time since */
    weight weight;
    bool was_heavy; /* its last message needed more than a look */
    bool was_short; /* its last visit, and no longer growing */
    size_t last_bytes;
    size_t ticket, visits, served_in;
    ledger woke;
} sender;

static struct {
    group groups[GROUPS];
    size_t group_count, senders, endless, visits;
    bool measured;  /* the queue can know what each visit cost */
    double share;   /* the longest that a backlog may keep its place */
    double visit;   /* the longest that a visit may be */
    double longest; /* that one has been */
    size_t settled; /* backlogs that have had their first turn */
    ledger spent;
    double light_lead;
    size_t most_visits;
    size_t tickets, last_ticket, crowded_until;
    sender *replaced, *holder;
    double held;
    size_t holders;
} load;

static double most(double a, double b)
{
    return a > b ? a : b;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* What a limit allows for the visits that straddle it, and for each jump to be forgotten. */
static double slack(void)
{
    return load.visit + 6 * (double)turns.jumps;
}

static void send_message(sender *s)
{
    const group *g = s->group;
    const bool fits_a_look = g->message <= least(LOOK * g->frame_size, LOOK_BYTES);
    const double calls = fits_a_look ? 4 : 16; /* a new connection's budget takes some to grow */
    const double cost =
        (double)g->message / (double)g->frame_size * g->frame_cost + calls * g->call_cost;

    s->was_heavy = s->had > LOOK;
    s->debt = most(s->debt - (load.spent.all - s->woke.all) / 1024, 0);
    s->weight = !g->message || s->debt + cost > 0.5 ? OTHER
                : fits_a_look && !s->was_heavy      ? QUIET
                                                    : MODEST;
    s->left = g->message ? g->message : UINT64_MAX;
    s->had = 0;
    s->stay = 0;
    s->ticket = ++load.tickets;
    s->woke = load.spent;
    s->served_in = load.spent.turns;
    wake_member(&s->member);
}

static void replace(void)
{
    sender *s = load.replaced;

    load.replaced = NULL;
    if (s) {
        *s = (sender){.group = s->group};
        send_message(s);
    }
}

/* A timed visit is a look, or about a quarter of a turn more than the smallest would be. */
static void expect_visit_length(sender *s, unmux_budget used, double cost)
{
    const group *g = s->group;
    const bool steady = !g->message && turns.jumps == 0 && s->visits >= 32;
    const bool misled = s->last_bytes % g->frame_size > 0; /* a cut frame looked cheap */
    const double longest =
        0.26 + g->call_cost + (steady && !misled ? 2 : 2 * LOOK + 1) * g->frame_cost;
    const bool is_short = cost < 0.125 && used.bytes <= s->last_bytes && turns.duration < 100000000;

    if (s->weight == QUIET && turns.jumps == 0)
        CHECK_EQ(used.bytes, s->left);
    CHECK(cost <= longest * (double)(1 + turns.jumps));
    CHECK(!(steady && is_short && s->was_short)); /* the end of a share may cut one */
    s->was_short = is_short;
    s->last_bytes = used.bytes;
}

/* Quiet connections are served in order of waking, unless in a crowd, and wait only as long again
 * as the looks that come before theirs. A modest message does not wait for the backlog's round. */
static void expect_short_wait(const sender *s)
{
    const double all = load.spent.all - s->woke.all, looks = load.spent.looks - s->woke.looks;
    const double heavy = load.spent.heavy - s->woke.heavy;
    /* However long a visit is, it earns those who wait only half a turn. */
    const double stretch = most(1, 2 * load.longest);

    if (turns.queued >= CROWD)
        load.crowded_until = load.tickets;
    if (s->weight == QUIET && s->had == 0 && turns.jumps == 0) {
        CHECK(s->ticket > load.last_ticket || s->ticket <= load.crowded_until);
        load.last_ticket = s->ticket;
        CHECK(all - looks <= 1.1 * stretch * looks + 2 * slack());
    }
    if (s->weight != OTHER && turns.jumps == 0)
        CHECK(heavy <= 3 * stretch * (all - heavy) + 3 * slack());
}

/* However many connections are light, the backlog keeps a good part of the loop. */
static void expect_backlog_served(const sender *s, double cost)
{
    if (load.holders > 0)
        load.light_lead = most(load.light_lead + (s->weight == OTHER ? -3 * cost : cost), 0);
    CHECK(load.light_lead <= 2 + 3 * slack());
}

/* A backlog keeps its place for a share, less what its last one ran over: at least a turn, and a
 * few if turns are short. */
static void expect_share(sender *s, double cost)
{
    const bool roomy =
        turns.pace.clock != NO_CLOCK && turns.duration <= 100000 && load.senders < 256;

    if (s->group->message || s->stay < 2 + load.visit)
        return;
    if (s != load.holder) {
        if (load.holders++ > 4 * load.endless && turns.jumps == 0)
            CHECK(load.held + load.longest >= (roomy ? 4 : 0.99));
        load.holder = s;
        load.held = 0;
    }
    load.held += cost;
    CHECK(load.holders <= 4 * load.endless || load.held <= load.share + slack());
}

static void expect_no_starving(const sender *s)
{
    CHECK((double)(load.spent.turns - s->served_in) <=
          4 * (double)load.senders * (load.share + 1 + load.visit) + 8 + slack());
}

static void record(sender *s, unmux_budget used, double cost)
{
    const size_t steps = (used.bytes - 1) / (LOOK_BYTES / LOOK) + 1;

    load.spent.all += cost;
    if (!s->was_heavy && s->had < LOOK)
        load.spent.looks += cost;
    if (s->stay > 1)
        load.spent.heavy += cost;
    load.longest = most(load.longest, cost);
    load.settled += !s->group->message && s->stay <= 1 && s->stay + cost > 1;
    load.visits++;
    s->visits++;
    s->left -= used.bytes;
    s->had += steps > used.frames ? steps : used.frames;
    s->stay += cost;
    s->total += load.settled == load.endless ? cost : 0;
    s->debt += cost;
    s->served_in = load.spent.turns;
}

static unmux_status serve(void *context, unmux_budget *budget)
{
    sender *s = context;
    const group *g = s->group;
    const uint64_t bytes =
        least(least(budget->bytes, (uint64_t)budget->frames * g->frame_size), s->left);
    const unmux_budget used = {(size_t)bytes, (size_t)((bytes - 1) / g->frame_size + 1)};
    const double cost = do_work(used, g->call_ns + (bytes * g->frame_ns - 1) / g->frame_size + 1);

    NOTE("  Connection %td of group %td: %zu frames, %zu bytes, %.4f turns", s - g->senders,
         g - load.groups, used.frames, used.bytes, cost);
    expect_no_starving(s);
    if (s->visits == 0)
        CHECK(used.frames <= LOOK && used.bytes <= LOOK_BYTES);
    if (load.measured && turns.pace.clock != NO_CLOCK)
        expect_visit_length(s, used, cost);
    if (load.measured) {
        expect_short_wait(s);
        expect_backlog_served(s, cost);
        expect_share(s, cost);
    }
    record(s, used, cost);
    budget->bytes -= used.bytes;
    budget->frames -= used.frames;

    if (load.visits >= load.most_visits)
        end_turn();
    replace();
    if (s->left == 0 && g->habit == IS_REPLACED)
        load.replaced = s;
    if (s->left == 0)
        return UNMUX_NEED_INPUT;
    if (g->habit == YIELDS || g->habit == IS_REPLACED)
        return UNMUX_YIELDED;
    if (g->habit == REMOVES_AND_WAKES_ITSELF)
        remove_member(&s->member);
    wake_member(&s->member);
    return UNMUX_BLOCKED;
}

/* Backlogs have had the same since the last joined the rounds. Waking often has not gained much on
 * them. */
static void expect_equal_shares(void)
{
    double poorest = load.spent.all;

    for (const group *g = load.groups; g < load.groups + load.group_count; g++)
        for (const sender *s = g->senders; !g->message && s < g->senders + g->count; s++)
            poorest = s->total < poorest ? s->total : poorest;
    const double equal = 1.06 * poorest + (1 + (double)turns.jumps) * load.share + 2 + slack();

    for (const group *g = load.groups; g < load.groups + load.group_count; g++)
        for (const sender *s = g->senders; s < g->senders + g->count; s++) {
            if (s->member.queued)
                expect_no_starving(s);
            if (load.measured)
                CHECK(s->total <= (g->message ? 2 * equal + load.spent.all / 128 : equal));
        }
}

static void add_group(const uint8_t bytes[GROUP_BYTES])
{
    group *g = &load.groups[load.group_count++];

    g->count = bytes[0] < 192 ? bytes[0] % 8 + 1U : 10 * (bytes[0] - 191U);
    g->frame_ns = least((8U + bytes[1] / 32) << bytes[1] % 16, turns.duration);
    g->frame_size = (size_t)least(9U << bytes[2] % 12, 8 * g->frame_ns);
    g->frame_cost = do_work((unmux_budget){g->frame_size, 1}, g->frame_ns);
    g->frame_cost = g->frame_cost < 1 ? g->frame_cost : 1;
    if (turns.pace.clock == NO_CLOCK) { /* a frame that a visit cuts is counted again */
        g->call_cost = 1 / (double)turns.budget.frames;
    } else if (bytes[5] >= 128) { /* up to half a turn */
        g->call_ns = turns.duration * (bytes[5] - 128U) / 256;
        g->call_cost = (double)g->call_ns / (double)turns.duration;
    }
    g->message = bytes[3] ? fuzz_size(bytes[3]) * g->frame_size : 0;
    g->period = bytes[4] + 1U;
    g->habit = (habit)(bytes[5] % HABITS);
    g->senders = fuzz_alloc(g->count * sizeof *g->senders);
    for (size_t i = 0; i < g->count; i++)
        g->senders[i] = (sender){.group = g};
    load.senders += g->count;
    load.endless += g->message ? 0 : g->count;
    load.visit = most(
        load.visit, turns.pace.clock == NO_CLOCK ? 1 : 0.26 + g->call_cost + LOOK * g->frame_cost);
    NOTE("Group: %zu connections, frames of %zu bytes and %.4f turns, calls of %.4f; %zu frames "
         "each %zu turns, "
         "habit %d",
         g->count, g->frame_size, g->frame_cost, g->call_cost, (size_t)(g->message / g->frame_size),
         g->period, g->habit);
}

static void send_messages(void)
{
    replace();
    for (const group *g = load.groups; g < load.groups + load.group_count; g++) {
        if (g->message && g->habit != IS_REPLACED ? load.spent.turns % g->period : load.spent.turns)
            continue;
        for (sender *s = g->senders; s < g->senders + g->count; s++)
            if (!s->member.queued)
                send_message(s);
        load.visits += g->count / 16; /* so that a run's time has a limit */
    }
}

void run_load(const fuzz_input *input)
{
    const uint8_t *set = input->head.settings;
    const clock_kind clock = (clock_kind)(set[3] % CLOCK_KINDS);

    memset(&load, 0, sizeof load);
    start_turns(serve);
    set_pace((pace){clock,
                    {set[0] ? 16 * fuzz_size(set[0]) : 0, set[1] ? fuzz_size(set[1]) : 0},
                    set[0] ? (uint64_t)1000 << set[0] % 22 : 0,
                    16U * set[1] + 7});
    for (size_t at = 0; at + GROUP_BYTES <= input->size && load.group_count < GROUPS;
         at += GROUP_BYTES)
        add_group(input->body + at);
    load.measured = clock != COARSE_CLOCK && clock != STANDING_CLOCK;
    load.most_visits = (size_t)64 << (set[4] < 248 ? set[4] % 6 : set[4] % 10);
    load.share = 1;
    if (clock != NO_CLOCK) /* 2 ms, and less if a round would take over half a second */
        load.share = most(1, 5e8 / most(250, (double)load.endless) / (double)turns.duration);

    for (; load.visits < load.most_visits && load.spent.turns < load.most_visits;
         load.spent.turns++) {
        send_messages();
        take_turn();
    }
    expect_equal_shares();
}
