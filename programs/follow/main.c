/* unmux-follow: follows many containers' logs on one thread. This file is the model for embedding
 * the kernel: input is fed to a connection and wakes it, each loop turn serves the queue for a
 * short time, and to serve a connection is to pump it. */
#include <sys/resource.h>

#include "docker.h"
#include "ending.h"
#include "memory.h"
#include "output.h"
#include "programs/common/stdout.h"
#include "roster.h"
#include "show.h"

enum {
    SILENCE_MS = 500
};

static unmux_queue queue;
static uv_idle_t turns; /* while it is active, the loop polls without sleeping */
static int exit_status;

static unmux_serve serve;

static void turn(uv_idle_t *idle)
{
    const bool more = unmux_queue_turn_for(&queue, UNMUX_TURN_NS, uv_hrtime, serve);

    if (!output_flush() || !more)
        uv_idle_stop(idle);
}

static void resume(void)
{
    if (!output_stalled())
        uv_idle_start(&turns, turn);
}

static void wake(container *c, bool silent)
{
    c->silent = silent;
    alarm_clear(&c->timer);
    unmux_queue_wake(&queue, &c->node);
    resume();
}

static void on_input(void *context)
{
    wake(context, false);
}

static void on_silence(void *context)
{
    note_silence(context);
    wake(context, true);
}

static void attach(void *context)
{
    container *c = context;

    if (!is_interrupted(c) || !place_is_marked(&c->place))
        c->connection = (unmux_connection){
            .line_sink = show_line,
            .context = c,
            .buffer = c->buffer,
            .capacity = sizeof c->buffer,
            .lines = {.out = {.data = c->out_line, .capacity = sizeof c->out_line},
                      .err = {.data = c->err_line, .capacity = sizeof c->err_line},
                      .timestamps = c->options->timestamps || c->options->reattach}};
    c->waiting = c->stirred = false;
    docker_follow(c);
}

/* All that was fed has been drained. Returns false if the sink pushed back. */
static bool wait_for_input(container *c)
{
    if (c->silent)
        return unmux_flush_lines(&c->connection.lines, show_line, c);
    if (c->place.search != SKIPPING)
        alarm_set(&c->timer, SILENCE_MS, on_silence);
    http_resume(&c->request.transfer);
    return true;
}

static unmux_status serve(void *context, unmux_budget *budget)
{
    container *c = context;
    const unmux_action action = unmux_pump(&c->connection, budget);

    if (action == UNMUX_CALL_AGAIN)
        return UNMUX_YIELDED;
    if (action >= UNMUX_CLOSE_CLEAN || (action == UNMUX_WAIT_FOR_INPUT && is_interrupted(c))) {
        if (!end_attempt(c, action))
            exit_status = EXIT_FAILURE;
        return UNMUX_NEED_INPUT;
    }
    if (action == UNMUX_WAIT_FOR_INPUT && wait_for_input(c))
        return UNMUX_NEED_INPUT;
    unmux_queue_end_turn(&queue); /* all share the output that is full, so this one stays queued */
    return UNMUX_YIELDED;
}

/* Each container takes a socket, and the usual soft limit is only 1,024. */
static void raise_file_limit(void)
{
    struct rlimit limit;

    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static container *open_container(const options *o, const char *name)
{
    container *c = needed(calloc(1, sizeof *c));

    c->options = o;
    c->name = name;
    c->wake = on_input;
    c->attach = attach;
    c->node.context = c;
    c->place.wanted = o->range;
    alarm_open(&c->timer, c);
    show_open(c);
    docker_open(c);
    attach(c);
    return c;
}

int main(int argc, char **argv)
{
    static options o;
    static container **containers;

    atexit(check_stdout);
    o = parse_options(argc, argv);
    raise_file_limit();
    output_open(resume);
    uv_idle_init(uv_default_loop(), &turns);
    containers = needed(calloc(o.name_count + 1, sizeof(container *)));
    if (o.reattach)
        roster_open(containers, &o.daemon);
    for (size_t i = 0; i < o.name_count; i++)
        containers[i] = open_container(&o, o.names[i]);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    return exit_status;
}
