/* unmux's own drains: one queue for all connections, and one of its turns after each poll. */
#include "bench/latency/drain.h"
#include "bench/latency/settings.h"
#include "bench/latency/turns.h"
#include "unmux_queue.h"

typedef struct entry {
    unmux_node node;
    bool queued;
} entry;

static unmux_queue queue;
static uint64_t turn_ns;

static unmux_status serve(void *context, unmux_budget *budget)
{
    connection *c = context;
    const unmux_action action = connection_serve(c, budget);

    if (action == UNMUX_WAIT_FOR_SINK) /* the output is full for all of them */
        unmux_queue_end_turn(&queue);
    if (action != UNMUX_WAIT_FOR_INPUT)
        return UNMUX_YIELDED;
    ((entry *)c->state)->queued = false;
    connection_poll(c, true);
    return UNMUX_NEED_INPUT;
}

static bool counted_turns(void)
{
    const unmux_budget budget = {settings.budget_bytes ? settings.budget_bytes : SIZE_MAX,
                                 settings.budget_frames ? settings.budget_frames : SIZE_MAX};
    const uint64_t deadline = settings.budget_us ? uv_hrtime() + 1000 * settings.budget_us : 0;
    bool more;

    do
        more = unmux_queue_turn(&queue, budget, serve);
    while (more && deadline && uv_hrtime() < deadline);
    return more;
}

static bool timed_turn(void)
{
    return unmux_queue_turn_for(&queue, turn_ns, uv_hrtime, serve);
}

static void ready(connection *c)
{
    entry *e = c->state;

    /* A busy socket stays readable, and would be reported in every turn. */
    if (e->queued)
        connection_poll(c, false);
    e->queued = true;
    unmux_queue_wake(&queue, &e->node);
}

static void open_entry(connection *c, const drain *d)
{
    ((entry *)c->state)->node.context = c;
    turn_ns = d->turn_ns;
    take_turns(turn_ns ? timed_turn : counted_turns);
}

const drain fair_drain = {.name = "fair",
                          .about = "unmux: a turn bounded in bytes and frames",
                          .ready = ready,
                          .open = open_entry,
                          .state_size = sizeof(entry)};
const drain timed_drain = {.name = "timed",
                           .about = "unmux: a turn bounded in time",
                           .ready = ready,
                           .open = open_entry,
                           .state_size = sizeof(entry),
                           .turn_ns = UNMUX_TURN_NS};
