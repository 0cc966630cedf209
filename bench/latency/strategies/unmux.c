/* unmux: one queue for all connections, and one of its turns after each poll. */
#include "bench/latency/settings.h"
#include "bench/latency/strategy.h"
#include "unmux_queue.h"

typedef struct entry {
    unmux_node node;
    bool queued;
} entry;

static unmux_queue queue;
static uint64_t turn_ns;
static unmux_budget turn_budget;
static uint64_t repeat_ns; /* counted turns are repeated for this long */

static unmux_status serve(void *context, unmux_budget *budget)
{
    connection *c = context;
    entry *e = c->state;
    const unmux_action action = connection_serve(c, budget);

    if (action == UNMUX_WAIT_FOR_SINK) /* the output is full for all of them */
        unmux_queue_end_turn(&queue);
    if (action != UNMUX_WAIT_FOR_INPUT)
        return UNMUX_YIELDED;
    e->queued = false;
    connection_watch(c, true);
    return UNMUX_NEED_INPUT;
}

static bool counted_turns(void)
{
    const uint64_t deadline = repeat_ns ? uv_hrtime() + repeat_ns : 0;
    bool more;

    do
        more = unmux_queue_turn(&queue, turn_budget, serve);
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
        connection_watch(c, false);
    e->queued = true;
    unmux_queue_wake(&queue, &e->node);
}

static size_t limit(const char *name)
{
    return setting(name) ? setting(name) : SIZE_MAX;
}

static void open_entry(connection *c, const strategy *s)
{
    entry *e = c->state;

    e->node.context = c;
    turn_ns = s->turn_ns;
    turn_budget = (unmux_budget){limit("budget_bytes"), limit("budget_frames")};
    repeat_ns = 1000 * setting("budget_us");
    take_turns(turn_ns ? timed_turn : counted_turns);
}

STRATEGY(timed, .name = "timed", .order = 100, .about = "the queue, in turns bounded in time",
         .advice = "Use unmux's queue: call unmux_queue_turn_for() after each poll.",
         .ready = ready, .state_size = sizeof(entry), .open = open_entry, .turn_ns = UNMUX_TURN_NS)

STRATEGY(fair, .name = "fair", .order = 110,
         .about = "the queue, in turns bounded in bytes and frames",
         .advice = "Use unmux's queue: call unmux_queue_turn() after each poll.", .ready = ready,
         .state_size = sizeof(entry), .open = open_entry)
