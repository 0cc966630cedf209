#include "bench/latency/drain.h"

static void read_up_to(connection *c, uint64_t reads)
{
    c->reads_left = reads;
    connection_rest(c, connection_serve(c, NULL));
}

static void capped(connection *c)
{
    read_up_to(c, 32);
}

static void one_read(connection *c)
{
    read_up_to(c, 1);
}

const drain capped_drain = {
    .name = "capped", .about = "libuv's own: to a short read, or 32 reads", .ready = capped};
const drain one_read_drain = {
    .name = "one-read", .about = "one 64 KiB read per connection", .ready = one_read};
