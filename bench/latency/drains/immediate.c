#include "bench/latency/drain.h"

typedef struct handles {
    uv_check_t check;
    uv_idle_t idle;
    size_t frames;
} handles;

static void on_check(uv_check_t *check);

/* The first batch is served at once, so a quiet connection never waits for the check phase. */
static void serve_batch(connection *c)
{
    handles *h = c->state;
    const unmux_action action = connection_serve(c, &(unmux_budget){SIZE_MAX, h->frames});

    if (action != UNMUX_CALL_AGAIN) {
        uv_check_stop(&h->check);
        uv_idle_stop(&h->idle);
        connection_rest(c, action);
    } else if (!uv_is_active((uv_handle_t *)&h->check)) {
        connection_poll(c, false);
        uv_check_start(&h->check, on_check);
        uv_idle_start(&h->idle, stay_awake);
    }
}

static void on_check(uv_check_t *check)
{
    serve_batch(check->data);
}

static void open_handles(connection *c, const drain *d)
{
    handles *h = c->state;

    uv_check_init(uv_default_loop(), &h->check);
    uv_idle_init(uv_default_loop(), &h->idle);
    h->check.data = c;
    h->frames = d->batch;
}

const drain immediate_drain = {.name = "immediate",
                               .about = "a frame, then setImmediate",
                               .ready = serve_batch,
                               .open = open_handles,
                               .state_size = sizeof(handles),
                               .batch = 1,
                               .niche = true};
const drain batched_drain = {.name = "batched",
                             .about = "32 frames, then setImmediate",
                             .ready = serve_batch,
                             .open = open_handles,
                             .state_size = sizeof(handles),
                             .batch = 32};
