/* Greedy, but with a limit on each connection's reads between two polls. */
#include "bench/latency/strategy.h"

static void read_up_to(connection *c, uint64_t reads)
{
    c->reads_left = reads;
    connection_wait(c, connection_serve(c, NULL));
}

static void capped(connection *c)
{
    read_up_to(c, 32);
}

static void one_read(connection *c)
{
    read_up_to(c, 1);
}

STRATEGY(capped, .name = "capped", .order = 20, .about = "libuv's own: to a short read, or 32",
         .advice = "A greedy loop will do if it stops at a short read or after 32, as libuv does.",
         .ready = capped)

STRATEGY(one_read, .name = "one-read", .order = 30, .about = "one 64 KiB read from each",
         .advice = "Make one read each time a connection is ready, and call unmux_drain() on it.",
         .ready = one_read)
