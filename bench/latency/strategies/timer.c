#include "bench/latency/strategy.h"

static void ready(connection *c);

static void on_timer(uv_timer_t *timer)
{
    ready(timer->data);
}

static void ready(connection *c)
{
    const unmux_action action = connection_serve(c, &(unmux_budget){SIZE_MAX, 1});

    if (action == UNMUX_CALL_AGAIN) {
        connection_watch(c, false);
        uv_timer_start(c->state, on_timer, 1, 0);
    } else {
        connection_wait(c, action);
    }
}

static void open_timer(connection *c, const strategy *s)
{
    uv_timer_t *timer = c->state;

    (void)s;
    uv_timer_init(uv_default_loop(), timer);
    timer->data = c;
}

STRATEGY(timer, .name = "timer", .order = 40, .about = "a frame, then setTimeout(0)",
         .ready = ready, .state_size = sizeof(uv_timer_t), .open = open_timer, .backlog_only = true)
