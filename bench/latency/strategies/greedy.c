#include "bench/latency/strategy.h"

static void ready(connection *c)
{
    c->reads_until_eagain = true;
    connection_wait(c, connection_serve(c, NULL));
}

STRATEGY(greedy, .name = "greedy", .order = 10, .about = "reads until a read would block",
         .advice = "A greedy loop will do: call unmux_pump() with no budget.", .ready = ready)

STRATEGY(idle, .name = "idle", .order = 0, .about = "no load: this machine's noise floor",
         .ready = ready, .unloaded = true)
