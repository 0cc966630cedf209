#include "bench/latency/drain.h"

/* Node runs its tick queue until it is empty, before any other callback. So the queue only ever
 * holds the connection that has just woken, and requeueing it is this loop. */
static void ready(connection *c)
{
    unmux_action action;

    do
        action = connection_serve(c, &(unmux_budget){SIZE_MAX, 1});
    while (action == UNMUX_CALL_AGAIN);
    connection_rest(c, action);
}

const drain microtask_drain = {
    .name = "microtask", .about = "a frame, then process.nextTick", .ready = ready, .niche = true};
