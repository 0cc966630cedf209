#include "bench/latency/drain.h"

/* Node runs its tick queue until it is empty, before any other callback. So the queue only ever
 * holds the connection that has just woken, and requeueing it is this loop. */
static void ready(connection *c)
{
    unmux_status status;

    do
        status = connection_serve(c, &(unmux_budget){SIZE_MAX, 1});
    while (status == UNMUX_YIELDED);
    connection_rest(c, status);
}

const drain microtask_drain = {
    .name = "microtask", .about = "a frame, then process.nextTick", .ready = ready};
