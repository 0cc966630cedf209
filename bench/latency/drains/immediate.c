#include "bench/latency/drain.h"

typedef struct handles {
    uv_check_t check;
    uv_idle_t idle;
} handles;

static void on_check(uv_check_t *check)
{
    connection *c = check->data;
    handles *h = c->state;
    const unmux_status status = connection_serve(c, &(unmux_budget){SIZE_MAX, 1});

    if (status != UNMUX_YIELDED) {
        uv_check_stop(&h->check);
        uv_idle_stop(&h->idle);
        connection_rest(c, status);
    }
}

static void ready(connection *c)
{
    handles *h = c->state;

    if (uv_is_active((uv_handle_t *)&h->check))
        connection_poll(c, false);
    uv_check_start(&h->check, on_check);
    uv_idle_start(&h->idle, stay_awake);
}

static void open_handles(connection *c)
{
    handles *h = c->state;

    uv_check_init(uv_default_loop(), &h->check);
    uv_idle_init(uv_default_loop(), &h->idle);
    h->check.data = c;
}

const drain immediate_drain = {.name = "immediate",
                               .about = "a frame, then setImmediate",
                               .ready = ready,
                               .open = open_handles,
                               .state_size = sizeof(handles)};
