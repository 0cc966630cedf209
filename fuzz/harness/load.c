#include "load.h"

#include <inttypes.h>

#include "buffers.h"
#include "fuzz/model/check.h"
#include "fuzz/model/loop.h"

enum {
    GROUPS = 4,
    GROUP_BYTES = 6,
    EVENT_BYTES = 3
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
    sender *senders;
    size_t count, period;
    uint64_t message; /* bytes */
    bool is_replaced; /* after its message, each gives way to a new connection */
} group;

static struct load {
    group groups[GROUPS], *end;
    size_t visits, most_visits, most_groups, largest_group;
} load;

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static void count_visit(sender *s)
{
    (void)s;
    if (++load.visits >= load.most_visits)
        end_turn();
}

static void add_group(const uint8_t bytes[GROUP_BYTES])
{
    group *g = load.end++;
    traffic *t = &g->traffic;

    g->count = bytes[0] < 192 ? bytes[0] % 8 + 1U : 10 * (bytes[0] - 191U);
    g->count = (size_t)least(g->count, load.largest_group);
    t->frame_ns = least((8U + bytes[1] / 32) << bytes[1] % 16, turns.duration);
    t->frame_size = (size_t)least(9U << bytes[2] % 12, 8 * t->frame_ns);
    t->read_ns = bytes[5] >= 128 ? turns.duration * (bytes[5] - 128U) / 256 : 0;
    t->habit = (habit)(bytes[5] % 4 % 3);
    g->is_replaced = bytes[5] % 4 == 3;
    g->message = bytes[3] ? fuzz_size(bytes[3]) * t->frame_size : ENDLESS;
    g->period = g->is_replaced ? 1 : bytes[4] + 1U;
    g->senders = fuzz_scratch(g->count * sizeof *g->senders);
    for (size_t i = 0; i < g->count; i++)
        g->senders[i] = (sender){.traffic = t};
    NOTE("Group from %p: %zu connections, frames of %zu bytes and %" PRIu64
         " ns, visits of %" PRIu64 " ns; %" PRIu64 " bytes each %zu turns, habit %d",
         (void *)g->senders, g->count, t->frame_size, t->frame_ns, t->read_ns, g->message,
         g->period, bytes[5] % 4);
}

static void send_messages(group *g, uint64_t size)
{
    for (sender *s = g->senders; s < g->senders + g->count; s++) {
        if (s->member.queued)
            continue;
        if (g->is_replaced)
            *s = (sender){.traffic = &g->traffic};
        send_bytes(s, size);
    }
    load.visits += g->count / 16; /* so that a run's time has a limit */
}

static void happen(event what, group *g, uint8_t amount)
{
    const uint64_t ns = (turns.duration << amount % 20 >> 13) + 2; /* up to 64 turns */

    NOTE("Event %d, of amount %d, to group %td", what, amount, g - load.groups);
    if (what == NEW_FRAME_COST)
        g->traffic.frame_ns = ns;
    if (what == NEW_FRAME_SIZE)
        g->traffic.frame_size = 9U << amount % 14;
    if (what == NEW_BYTE_COST)
        g->traffic.kib_ns = ns;
    if (what >= NEW_FRAME_COST && what <= NEW_BYTE_COST) {
        g->traffic.kib_ns += g->traffic.frame_size > 8 * g->traffic.frame_ns ? 64 : 0;
        change_traffic(&g->traffic);
    }
    if (what == BURST)
        send_messages(g, (uint64_t)g->traffic.frame_size << amount % 16);
    if (what == PAUSE)
        turns.time += 1000 * ns;
    if (what == SLOW_OUTPUT)
        limit_output(64U << amount / 20, 16 * ns);
}

static void run(const fuzz_input *input, const uint8_t events[FUZZ_CHOICES])
{
    const uint8_t *set = input->head.settings, *next = events;

    load.end = load.groups;
    start_loop((pace){(clock_kind)(set[3] % (JUMPING_CLOCK + 1)),
                      {set[0] ? 16 * fuzz_size(set[0]) : 0, set[1] ? fuzz_size(set[1]) : 0},
                      set[0] ? (uint64_t)1000 << set[0] % 22 : 0,
                      16U * set[1] + 7});
    loop.after_visit = count_visit;
    for (size_t at = 0; at + GROUP_BYTES <= input->size && at / GROUP_BYTES < load.most_groups;
         at += GROUP_BYTES)
        add_group(input->body + at);
    if (load.end == load.groups)
        return;

    for (size_t turn = 0, last = 0; load.visits < load.most_visits && turn < load.most_visits;
         turn++) {
        for (group *g = load.groups; g < load.end; g++)
            if (turn == 0 || (g->message != ENDLESS && turn % g->period == 0))
                send_messages(g, g->message);
        for (; next < events + FUZZ_CHOICES && turn == last + next[0]; next += EVENT_BYTES) {
            happen((event)(next[1] / GROUPS % EVENTS),
                   &load.groups[next[1] % GROUPS % (load.end - load.groups)], next[2]);
            last = turn;
        }
        if (turns.queued > 0)
            run_turn();
    }
    for (const group *g = load.groups; g < load.end; g++)
        for (const sender *s = g->senders; s < g->senders + g->count; s++)
            if (s->member.queued)
                check_not_starving(&s->account);
}

void run_steady_load(const fuzz_input *input)
{
    const uint8_t length = input->head.settings[4];

    load = (struct load){.most_visits = (size_t)64 << length % (length < 248 ? 6 : 10),
                         .most_groups = GROUPS,
                         .largest_group = SIZE_MAX};
    run(input, (uint8_t[FUZZ_CHOICES]){0});
}

void run_changing_load(const fuzz_input *input)
{
    const size_t side = (size_t)least(FUZZ_HEAD + input->size, 2048) / 8;

    load = (struct load){.most_visits = side * side,
                         .most_groups = input->head.settings[4] % GROUPS + 1U,
                         .largest_group = side * side / 8};
    run(input, input->head.choices);
}
