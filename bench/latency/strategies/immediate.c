/* Each connection gets a batch of frames, and its next in libuv's check phase, which is where
 * Node.js runs setImmediate. */
#include "bench/latency/strategy.h"

typedef struct batcher {
    uv_check_t check;
    uv_idle_t idle;
} batcher;

static void on_check(uv_check_t *check)
{
    connection *c = check->data;

    c->ready(c);
}

/* The first batch is served at once, so a quiet connection never waits for the check phase. */
static void serve_batch(connection *c, size_t frames)
{
    batcher *b = c->state;
    const unmux_action action = connection_serve(c, &(unmux_budget){SIZE_MAX, frames});

    if (action != UNMUX_CALL_AGAIN) {
        uv_check_stop(&b->check);
        uv_idle_stop(&b->idle);
        connection_wait(c, action);
    } else if (!uv_is_active((uv_handle_t *)&b->check)) {
        connection_watch(c, false);
        uv_check_start(&b->check, on_check);
        uv_idle_start(&b->idle, stay_awake);
    }
}

static void serve_one(connection *c)
{
    serve_batch(c, 1);
}

static void serve_32(connection *c)
{
    serve_batch(c, 32);
}

static void open_batcher(connection *c, const strategy *s)
{
    batcher *b = c->state;

    (void)s;
    uv_check_init(uv_default_loop(), &b->check);
    uv_idle_init(uv_default_loop(), &b->idle);
    b->check.data = c;
}

STRATEGY(immediate, .name = "immediate", .order = 50, .about = "a frame, then setImmediate",
         .ready = serve_one, .state_size = sizeof(batcher), .open = open_batcher,
         .backlog_only = true)

STRATEGY(
    batched, .name = "batched", .order = 60, .about = "32 frames, then setImmediate",
    .advice = "Call unmux_pump() with a budget of 32 frames for each connection between polls.",
    .ready = serve_32, .state_size = sizeof(batcher), .open = open_batcher)
