#include "bench/latency/strategy.h"

/* A job is one read. A connection has one job at a time, which keeps its order. */
typedef struct job {
    uv_work_t work;
    unmux_action action;
} job;

static void decode(uv_work_t *work)
{
    ((job *)work)->action = connection_serve(work->data, NULL);
}

static void ready(connection *c);

static void decoded(uv_work_t *work, int cancelled)
{
    const unmux_action action = ((job *)work)->action;
    connection *c = work->data;

    (void)cancelled;
    if (action == UNMUX_WAIT_FOR_SINK || c->dry || run_over)
        connection_wait(c, action);
    else
        ready(c);
}

static void ready(connection *c)
{
    job *j = c->state;

    connection_watch(c, false);
    c->reads_left = 1;
    j->work.data = c;
    uv_queue_work(uv_default_loop(), &j->work, decode, decoded);
}

STRATEGY(pool, .name = "pool", .order = 80, .about = "decodes on libuv's thread pool",
         .ready = ready, .state_size = sizeof(job), .backlog_only = true)
