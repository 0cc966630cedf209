/* The simplest strategy that bounds a whole turn: 64 frames in all, first come first served. */
#include "bench/latency/strategy.h"

static connection_list waiting = STAILQ_HEAD_INITIALIZER(waiting);

static bool turn(void)
{
    unmux_budget budget = {SIZE_MAX, 64};

    for (connection *c; budget.frames > 0 && (c = list_take(&waiting));) {
        const unmux_action action = connection_serve(c, &budget);

        if (action == UNMUX_WAIT_FOR_INPUT)
            connection_watch(c, true);
        else
            list_append(&waiting, c);
        if (action == UNMUX_WAIT_FOR_SINK)
            break;
    }
    return !STAILQ_EMPTY(&waiting);
}

static void ready(connection *c)
{
    /* A busy socket stays readable, and would be reported in every turn. */
    if (c->listed)
        connection_watch(c, false);
    else
        list_append(&waiting, c);
    take_turns(turn);
}

STRATEGY(fifo, .name = "fifo", .order = 90, .about = "64 frames in all, from one FIFO",
         .advice = "Keep ready connections in a FIFO, and call unmux_pump() on them with one "
                   "budget of 64 frames between polls.",
         .ready = ready)
