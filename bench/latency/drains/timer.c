#include "bench/latency/drain.h"

static void ready(connection *c);

static void on_timer(uv_timer_t *timer)
{
    ready(timer->data);
}

static void ready(connection *c)
{
    const unmux_action action = connection_serve(c, &(unmux_budget){SIZE_MAX, 1});

    if (action == UNMUX_CALL_AGAIN) {
        connection_poll(c, false);
        uv_timer_start(c->state, on_timer, 1, 0);
    } else {
        connection_rest(c, action);
    }
}

static void open_timer(connection *c, const drain *d)
{
    uv_timer_t *timer = c->state;

    (void)d;
    uv_timer_init(uv_default_loop(), timer);
    timer->data = c;
}

const drain timer_drain = {.name = "timer",
                           .about = "a frame, then setTimeout(0)",
                           .ready = ready,
                           .open = open_timer,
                           .state_size = sizeof(uv_timer_t),
                           .niche = true};
