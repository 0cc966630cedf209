#include "bench/latency/drain.h"
#include "bench/latency/settings.h"

typedef struct entry {
    unmux_node node;
    bool queued;
} entry;

static unmux_queue queue;
static uv_check_t check;
static uv_idle_t idle;

static unmux_status serve(void *context, unmux_budget *budget)
{
    connection *c = context;
    const unmux_status status = connection_serve(c, budget);

    if (status != UNMUX_YIELDED) {
        ((entry *)c->state)->queued = false;
        connection_rest(c, status);
    }
    return status;
}

static void on_check(uv_check_t *handle)
{
    const unmux_budget budget = {settings.budget_bytes ? settings.budget_bytes : SIZE_MAX,
                                 settings.budget_frames ? settings.budget_frames : SIZE_MAX};
    const uint64_t deadline = settings.budget_us ? uv_hrtime() + 1000 * settings.budget_us : 0;
    bool more;

    (void)handle;
    do /* The kernel reads no clock: a budget in time is small turns until it has passed. */
        more = unmux_queue_turn(&queue, budget, serve);
    while (more && deadline && uv_hrtime() < deadline);
    if (more)
        uv_idle_start(&idle, stay_awake);
    else
        uv_idle_stop(&idle);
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

static void open_entry(connection *c)
{
    ((entry *)c->state)->node.context = c;
    if (!uv_is_active((uv_handle_t *)&check)) {
        uv_idle_init(uv_default_loop(), &idle);
        uv_check_init(uv_default_loop(), &check);
        uv_check_start(&check, on_check);
    }
}

const drain fair_drain = {.name = "fair",
                          .about = "unmux: one budget per loop turn",
                          .ready = ready,
                          .open = open_entry,
                          .state_size = sizeof(entry)};
