#include "bench/latency/drain.h"

static void ready(connection *c)
{
    c->thorough = true;
    connection_rest(c, connection_serve(c, NULL));
}

const drain greedy_drain = {
    .name = "greedy", .about = "read and decode until a read would block", .ready = ready};
const drain idle_drain = {.name = "idle",
                          .about = "no load: this machine's noise floor",
                          .ready = ready,
                          .unloaded = true};
