/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors */
#include "unmux_pump.h"

/* close_ is 0 until the input ends, and then says why it did. */

static size_t pass_piece(void *connection, const unmux_piece *piece)
{
    unmux_connection *c = (unmux_connection *)connection;

    if (piece->stream == UNMUX_DAEMON_ERROR)
        c->daemon_error_ = true;
    return c->sink_failed ? SIZE_MAX : c->sink(c->context, piece);
}

static bool pass_line(void *connection, const unmux_line *line)
{
    unmux_connection *c = (unmux_connection *)connection;

    if (line->stream == UNMUX_DAEMON_ERROR)
        c->daemon_error_ = true;
    return !c->sink_failed && c->line_sink(c->context, line);
}

static unmux_status drain(unmux_connection *c, unmux_budget *budget)
{
    if (c->line_sink)
        return unmux_drain_lines(&c->decoder, &c->input, budget, &c->lines, pass_line, c);
    return unmux_drain(&c->decoder, &c->input, budget, pass_piece, c);
}

/* Fills the input, or finds that it has ended. Returns false if it can do neither yet. */
static bool fill(unmux_connection *c, size_t most)
{
    const size_t size = c->capacity < most ? c->capacity : most;
    const ptrdiff_t got = c->buffer && size > 0 ? c->read(c->context, c->buffer, size) : -1;

    if (got == UNMUX_WOULD_BLOCK)
        return false;
    if (got > 0)
        c->input = (unmux_input){c->buffer, (size_t)got};
    else if (got < 0)
        c->close_ = UNMUX_CLOSE_READ_ERROR;
    else if (unmux_finish(&c->decoder) != UNMUX_OK)
        c->close_ = UNMUX_CLOSE_TRUNCATED;
    else
        c->close_ = c->daemon_error_ ? UNMUX_CLOSE_DAEMON_ERROR : UNMUX_CLOSE_CLEAN;
    return true;
}

static unmux_action step(unmux_connection *c, unmux_budget *budget)
{
    while (!c->close_ && !c->sink_failed) {
        const size_t bytes = budget ? budget->bytes : SIZE_MAX;

        /* A read costs no frame, so a message that just fits the budget is seen to have ended. */
        if (bytes == 0)
            return UNMUX_CALL_AGAIN;
        if (c->input.size == 0 && !fill(c, bytes))
            return UNMUX_WAIT_FOR_INPUT;

        const unmux_status status = drain(c, budget);

        if (status == UNMUX_YIELDED)
            return UNMUX_CALL_AGAIN;
        if (status == UNMUX_BLOCKED)
            return UNMUX_WAIT_FOR_SINK;
        if (c->decoder.error)
            c->close_ = UNMUX_CLOSE_MALFORMED;
        else if (status == UNMUX_FAILED)
            c->sink_failed = true;
    }
    return unmux_finish_lines(&c->lines, pass_line, c) ? c->close_ : UNMUX_WAIT_FOR_SINK;
}

unmux_action unmux_pump(unmux_connection *c, unmux_budget *budget)
{
    const unmux_action action = step(c, budget);

    return c->sink_failed ? UNMUX_CLOSE_SINK_FAILED : action;
}
