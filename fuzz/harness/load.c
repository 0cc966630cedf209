#include "load.h"

#include <inttypes.h>

#include "promises.h"

enum {
    GROUPS = 4,
    GROUP_BYTES = 6,
    EVENT_BYTES = 3
};

/* What each of the input's ages is. */
enum {
    AGE_OF_WORK,     /* the queue's count of it, and of the output's bytes */
    AGE_OF_IDLENESS, /* the queue's count of that */
    AGE_OF_CLOCK,    /* the host's */
    AGE_OF_BACKLOGS  /* skipped after the first turn, and at each pause */
};

typedef enum event {
    NOTHING,
    NEW_FRAME_COST,
    NEW_FRAME_SIZE,
    NEW_BYTE_COST,
    BURST,
    PAUSE,
    SLOW_OUTPUT,
    EVENTS
} event;

typedef struct group {
    traffic traffic;
    account *accounts;
    size_t count;
    size_t period;    /* turns between messages */
    uint64_t message; /* bytes */
    bool is_replaced; /* after its message, each gives way to a new connection */
} group;

typedef struct limits {
    size_t visits;
    size_t groups;
    size_t group_size;
} limits;

static struct load {
    limits limits;
    group groups[GROUPS];
    size_t group_count;
    size_t visits;
    uint64_t skip;   /* of the queue's work */
    uint64_t digest; /* of every visit */
} load;

static void after_visit(const visit *v)
{
    const uint64_t facts[] = {v->sender->drained, v->used.bytes, v->used.frames, v->ns};

    check_visit(v);
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        load.digest = load.digest * 1000003 + facts[i];
    if (++load.visits >= load.limits.visits)
        end_turn();
}

static void add_group(const uint8_t bytes[GROUP_BYTES], uint8_t socket)
{
    group *g = &load.groups[load.group_count++];
    traffic *t = &g->traffic;

    g->count = bytes[0] < 192 ? bytes[0] % 8 + 1U : 10 * (bytes[0] - 191U);
    g->count = MIN(g->count, load.limits.group_size);
    t->call_ns = MIN((8U + bytes[1] / 32) << bytes[1] % 16, turns.duration);
    t->frame_size = (size_t)MIN(9U << bytes[2] % 12, 8 * t->call_ns);
    t->visit_ns = bytes[5] >= 128 ? turns.duration * (bytes[5] - 128U) / 256 : 0;
    t->habit = (habit)(bytes[5] % 4 % 3);
    t->socket_size = socket % 16 >= 8 ? (size_t)2048 << socket % 8 : 0;
    t->read_ns = turns.duration * (socket / 16) / 256;
    g->is_replaced = bytes[5] % 4 == 3;
    t->closes = g->is_replaced && socket % 2;
    g->message = bytes[3] ? fuzz_size(bytes[3]) * t->frame_size : ENDLESS;
    g->period = g->is_replaced ? 1 : bytes[4] + 1U;
    g->accounts = fuzz_scratch(g->count * sizeof *g->accounts);
    for (size_t i = 0; i < g->count; i++)
        g->accounts[i] = (account){.sender.traffic = t};
    allow_for_traffic(t);
    NOTE("Group from %p: %zu connections, frames of %zu bytes and %" PRIu64
         " ns, visits of %" PRIu64 " ns; %" PRIu64 " bytes each %zu turns, habit %d, socket %zu",
         (void *)g->accounts, g->count, t->frame_size, t->call_ns, t->visit_ns, g->message,
         g->period, bytes[5] % 4, t->socket_size);
}

static void send_messages(group *g, uint64_t size)
{
    for (account *a = g->accounts; a < g->accounts + g->count; a++) {
        if (a->sender.member.queued || a->sender.drained < a->sender.sent)
            continue;
        if (g->is_replaced) {
            a->sender.member = (member){0};
            a->use = 0;
        }
        note_input(a, size);
        send_bytes(&a->sender, size);
    }
    load.visits += g->count / 16; /* so that a run's time has a limit */
}

static void happen(event what, group *g, uint8_t amount)
{
    const uint64_t ns = (turns.duration << amount % 20 >> 13) + 2; /* up to 64 turns */
    traffic *t = &g->traffic;

    NOTE("Event %d, of amount %d, to group %td", what, amount, g - load.groups);
    if (what == NEW_FRAME_COST)
        t->call_ns = ns;
    if (what == NEW_FRAME_SIZE)
        t->frame_size = 9U << amount % 14;
    if (what == NEW_BYTE_COST)
        t->kib_ns = ns;
    if (what >= NEW_FRAME_COST && what <= NEW_BYTE_COST) {
        t->kib_ns += t->frame_size > 8 * t->call_ns ? 64 : 0;
        allow_for_change();
    }
    if (what == BURST)
        send_messages(g, (uint64_t)t->frame_size << amount % 16);
    if (what == PAUSE)
        turns.time += 1000 * ns;
    if (what == PAUSE && load.skip > 0 && load.visits > 0)
        skip_time(load.skip);
    if (what == SLOW_OUTPUT) {
        limit_output(64U << amount / 20, 16 * ns);
        allow_for_change();
    }
}

static event event_at(const uint8_t bytes[EVENT_BYTES])
{
    return (event)(bytes[1] / GROUPS % EVENTS);
}

static void run_turns(const uint8_t events[FUZZ_CHOICES])
{
    const uint8_t *next = events;
    const size_t groups = load.group_count;
    size_t last_event = 0;

    if (groups == 0)
        return;
    for (size_t turn = 0; load.visits < load.limits.visits && turn < load.limits.visits; turn++) {
        for (group *g = load.groups; g < load.groups + groups; g++)
            if (turn == 0 || (g->message != ENDLESS && turn % g->period == 0))
                send_messages(g, g->message);
        for (; next < events + FUZZ_CHOICES && turn == last_event + next[0]; next += EVENT_BYTES) {
            happen(event_at(next), &load.groups[next[1] % GROUPS % groups], next[2]);
            last_event = turn;
        }
        if (!loop_is_idle())
            run_turn();
        if (turn == 0 && load.skip > 0)
            skip_time(load.skip);
    }
}

static bool has_slow_output(const uint8_t events[FUZZ_CHOICES])
{
    for (size_t at = 0; at < FUZZ_CHOICES; at += EVENT_BYTES)
        if (event_at(events + at) == SLOW_OUTPUT)
            return true;
    return false;
}

/* No host could wait for these counts to grow, so this reaches into the queue. A clock that lies
 * stays new, since its lies depend on the time. */
static void make_old(const fuzz_input *input, const uint8_t events[FUZZ_CHOICES])
{
    turns.queue.charged_ = fuzz_age(input, AGE_OF_WORK);
    turns.queue.idle_ = fuzz_age(input, AGE_OF_IDLENESS);
    if (!has_slow_output(events))
        turns.queue.output_used_ = turns.queue.charged_;
    if (turns.pace.clock == EXACT_CLOCK)
        turns.time = fuzz_age(input, AGE_OF_CLOCK);
    NOTE("Again on an old queue: work %" PRIu64 ", idle %" PRIu64 ", time %" PRIu64,
         turns.queue.charged_, turns.queue.idle_, turns.time);
}

/* Returns a digest of the visits. */
static uint64_t run_once(const fuzz_input *input, const uint8_t *events, limits chosen, bool is_old)
{
    const uint8_t *set = input->head.settings;
    const size_t groups = MIN(input->size / GROUP_BYTES, chosen.groups);
    const uint64_t skip = fuzz_age(input, AGE_OF_BACKLOGS);
    const pace chosen_pace = {
        .clock = (clock_kind)(set[3] % (JUMPING_CLOCK + 1)),
        .budget = {set[0] ? 16 * fuzz_size(set[0]) : 0, set[1] ? fuzz_size(set[1]) : 0},
        .duration = set[0] ? (uint64_t)1000 << set[0] % 22 : 0,
        .jump_every = 16U * set[1] + 7};

    load = (struct load){.limits = chosen, .skip = MIN(skip, UINT64_C(1) << 56)};
    start_loop(chosen_pace, after_visit);
    if (is_old)
        make_old(input, events);
    start_promises();
    for (size_t i = 0; i < groups; i++)
        add_group(input->body + i * GROUP_BYTES, input->extras.settings[i]);
    run_turns(events);
    for (const group *g = load.groups; g < load.groups + groups; g++)
        for (size_t i = 0; i < g->count; i++)
            check_account(&g->accounts[i]);
    return load.digest;
}

/* An old queue must do exactly what a new one does. */
static void run(const fuzz_input *input, const uint8_t events[FUZZ_CHOICES], limits chosen)
{
    const bool has_age = fuzz_age(input, AGE_OF_WORK) || fuzz_age(input, AGE_OF_IDLENESS) ||
                         fuzz_age(input, AGE_OF_CLOCK);

    if (has_age)
        chosen.visits /= 2;

    const uint64_t visits_when_new = run_once(input, events, chosen, false);

    if (has_age)
        CHECK_EQ(run_once(input, events, chosen, true), visits_when_new);
}

void run_steady_load(const fuzz_input *input)
{
    const uint8_t length = input->head.settings[4];
    const size_t visits = (size_t)64 << length % (length < 248 ? 6 : 10);

    run(input, (uint8_t[FUZZ_CHOICES]){0}, (limits){visits, GROUPS, SIZE_MAX});
}

void run_changing_load(const fuzz_input *input)
{
    const size_t side = MIN(FUZZ_HEAD + input->size, 2048) / 8;
    const size_t groups = input->head.settings[4] % GROUPS + 1U;

    run(input, input->head.choices, (limits){side * side, groups, side * side / 8});
}
