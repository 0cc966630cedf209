#include "bench/latency/strategy.h"

/* Node runs its tick queue until it is empty, before any other callback. So the queue only ever
 * holds the connection that has just woken, and requeueing it is this loop. */
static void ready(connection *c)
{
    unmux_action action;

    do
        action = connection_serve(c, &(unmux_budget){SIZE_MAX, 1});
    while (action == UNMUX_CALL_AGAIN);
    connection_wait(c, action);
}

STRATEGY(microtask, .name = "microtask", .order = 70, .about = "a frame, then process.nextTick",
         .ready = ready, .backlog_only = true)
