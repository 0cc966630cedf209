/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors */
#include "unmux_pump.h"

#include <string.h>

/* end_ is 0 until the source ends, and then says how. close_ is 0 until all that came before has
 * been drained too, or a header is bad, and then gives the verdict. */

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

static void read_more(unmux_connection *c, size_t most)
{
    const size_t size = c->capacity < most ? c->capacity : most;
    const ptrdiff_t got = c->buffer && size > 0 ? c->read(c->context, c->buffer, size) : -1;

    if (got > 0)
        c->input = (unmux_input){c->buffer, (size_t)got};
    else if (got != UNMUX_WOULD_BLOCK)
        c->end_ = got == 0 ? UNMUX_CLOSE_CLEAN : UNMUX_CLOSE_READ_ERROR;
}

static unmux_action verdict(const unmux_connection *c)
{
    if (c->end_ != UNMUX_CLOSE_CLEAN)
        return c->end_;
    if (unmux_finish(&c->decoder) != UNMUX_OK)
        return UNMUX_CLOSE_TRUNCATED;
    return c->daemon_error_ ? UNMUX_CLOSE_DAEMON_ERROR : UNMUX_CLOSE_CLEAN;
}

/* Fills the input, or finds that it has ended. Returns false if it can do neither yet. */
static bool fill(unmux_connection *c, size_t most)
{
    if (c->read && !c->end_)
        read_more(c, most);
    if (c->end_)
        c->close_ = verdict(c);
    return c->end_ || c->input.size > 0;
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
    if (c->line_sink && !unmux_finish_lines(&c->lines, pass_line, c))
        return UNMUX_WAIT_FOR_SINK;
    return c->close_;
}

/* A prefix that does not fit in a line buffer would stay in the text. */
static size_t least_line_capacity(const unmux_connection *c)
{
    const size_t longest_timestamp = sizeof UNMUX_STAMP_ - 1;

    if (c->lines.timestamps)
        return longest_timestamp;
    return c->lines.details || !c->read ? 1 : 0;
}

static bool is_usable(const unmux_line_buffer *b, size_t least_capacity)
{
    if (b->capacity > 0 && !b->data)
        return false;
    return b->capacity >= least_capacity;
}

static bool is_set_up(const unmux_connection *c)
{
    if (!c->line_sink)
        return c->sink != NULL;

    const size_t least_capacity = least_line_capacity(c);
    const bool has_stderr = c->decoder.mode != UNMUX_RAW;

    if (has_stderr && !is_usable(&c->lines.err, least_capacity))
        return false;
    return is_usable(&c->lines.out, least_capacity);
}

unmux_action unmux_pump(unmux_connection *c, unmux_budget *budget)
{
    if (!c->close_ && !is_set_up(c))
        c->close_ = UNMUX_CLOSE_BAD_SETUP;

    const unmux_action action = step(c, budget);

    return c->sink_failed ? UNMUX_CLOSE_SINK_FAILED : action;
}

bool unmux_feed(unmux_connection *c, const void *data, size_t size)
{
    if (size > 0 && c->end_ == UNMUX_CLOSE_CLEAN)
        c->end_ = UNMUX_CLOSE_READ_ERROR; /* the end came too soon, and these are lost */
    if (size == 0 || c->end_ || c->close_ || c->sink_failed)
        return true;
    if (!c->buffer || size > c->capacity) {
        c->end_ = UNMUX_CLOSE_BAD_SETUP;
        return true;
    }
    if (c->input.size == 0)
        c->input.data = c->buffer;

    /* What is left never moves, so each byte is copied once. It may lie in an earlier buffer, which
     * is why these are numbers and not pointers; then nothing fits behind it. */
    const uintptr_t used = (uintptr_t)c->input.data + c->input.size - (uintptr_t)c->buffer;

    c->refused_ = used > c->capacity - size;
    if (c->refused_)
        return false;
    memcpy(c->buffer + used, data, size);
    c->input.size += size;
    return true;
}

void unmux_feed_end(unmux_connection *c, bool complete)
{
    if (!c->end_)
        c->end_ = complete && !c->refused_ ? UNMUX_CLOSE_CLEAN : UNMUX_CLOSE_READ_ERROR;
}

const char *unmux_action_text(unmux_action action)
{
    switch (action) {
    case UNMUX_WAIT_FOR_INPUT:
        return "waiting for input";
    case UNMUX_CALL_AGAIN:
        return "the budget is spent";
    case UNMUX_WAIT_FOR_SINK:
        return "waiting for room in the sink";
    case UNMUX_CLOSE_CLEAN:
        return "the input ended cleanly";
    case UNMUX_CLOSE_DAEMON_ERROR:
        return "the daemon reported an error";
    case UNMUX_CLOSE_TRUNCATED:
        return "the input ended inside a frame";
    case UNMUX_CLOSE_READ_ERROR:
        return "the input could not be read to its end";
    case UNMUX_CLOSE_MALFORMED:
        return "the input has a bad frame header";
    case UNMUX_CLOSE_SINK_FAILED:
        return "the sink failed";
    case UNMUX_CLOSE_BAD_SETUP:
        return "a sink, buffer or line buffer is unset or too small";
    }
    return "unknown action";
}
