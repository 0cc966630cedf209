#include "bench/latency/drain.h"

/* A connection has one job at a time, which keeps its order. */
typedef struct job {
    uv_work_t work;
    unmux_status status;
} job;

static void decode(uv_work_t *work)
{
    ((job *)work)->status = connection_drain(work->data, NULL);
}

static void ready(connection *c);

static void decoded(uv_work_t *work, int cancelled)
{
    (void)cancelled;
    if (((job *)work)->status == UNMUX_BLOCKED)
        connection_rest(work->data, UNMUX_BLOCKED);
    else
        ready(work->data);
}

static void ready(connection *c)
{
    job *j = c->state;

    if (!connection_read(c)) {
        connection_rest(c, UNMUX_NEED_INPUT);
        return;
    }
    connection_poll(c, false);
    j->work.data = c;
    uv_queue_work(uv_default_loop(), &j->work, decode, decoded);
}

const drain pool_drain = {.name = "pool",
                          .about = "decode on libuv's thread pool",
                          .ready = ready,
                          .state_size = sizeof(job)};
