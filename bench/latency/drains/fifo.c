/* The simplest drain that bounds a whole turn: 64 frames in all, first come first served. */
#include "bench/latency/drain.h"
#include "bench/latency/turns.h"

static line waiting = STAILQ_HEAD_INITIALIZER(waiting);

static bool turn(void)
{
    unmux_budget budget = {SIZE_MAX, 64};

    for (connection *c; budget.frames > 0 && (c = line_take(&waiting));) {
        const unmux_action action = connection_serve(c, &budget);

        if (action == UNMUX_WAIT_FOR_INPUT)
            connection_poll(c, true);
        else
            line_join(&waiting, c);
        if (action == UNMUX_WAIT_FOR_SINK)
            break;
    }
    return !STAILQ_EMPTY(&waiting);
}

static void ready(connection *c)
{
    /* A busy socket stays readable, and would be reported in every turn. */
    if (c->in_line)
        connection_poll(c, false);
    else
        line_join(&waiting, c);
}

static void open_line(connection *c, const drain *d)
{
    (void)c;
    (void)d;
    take_turns(turn);
}

const drain fifo_drain = {.name = "fifo",
                          .about = "64 frames in all from one FIFO, then poll",
                          .ready = ready,
                          .open = open_line};
