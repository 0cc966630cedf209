/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors */
#include "unmux_lines.h"

#include <string.h>

/* A line buffer holds size_ bytes: prefix_ of prefix, then text, then held_ that may yet turn out
 * to be a prefix. continued_ says that an earlier part of the line has been delivered.
 * fragment_ is how much text may come before the next prefix is due. */

enum {
    FRAGMENT = 16384 /* where dockerd cuts a line; only raw input has no frames to show it */
};

/* States of the prefix scanner. Those below DETAILS are places in this pattern. */
static const uint8_t stamp[] = "0000-00-00T00:00:00.000000000+00:00 ";
enum {
    FRACTION = 19,
    ZONE = 29,
    SPACE = 35,
    DETAILS,
    KEY,
    VALUE,
    FOUND,
    ABSENT
};

typedef struct job {
    unmux_lines *lines;
    unmux_line_sink *sink;
    void *context;
    const unmux_decoder *decoder;
    bool refused;
} job;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool is_digit(uint8_t c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(uint8_t c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static int scan_stamp(int at, uint8_t c)
{
    if ((at == FRACTION && c != '.') || (at > FRACTION + 1 && at < ZONE && !is_digit(c)))
        at = ZONE;
    if (at == ZONE)
        return c == 'Z' ? SPACE : c == '+' || c == '-' ? ZONE + 1 : ABSENT;
    return (stamp[at] == '0' ? is_digit(c) : c == stamp[at]) ? at + 1 : ABSENT;
}

/* `key=value,key=value`, query-escaped, or nothing at all; then a space. */
static int scan_details(int state, uint8_t c)
{
    static const uint8_t marks[] = {'%', '+', '-', '.', '_', '~'};

    if (c == ' ')
        return state == KEY ? ABSENT : FOUND;
    if (c == '=')
        return state == KEY ? VALUE : ABSENT;
    if (c == ',')
        return state == VALUE ? KEY : ABSENT;
    if (is_digit(c) || is_letter(c) || memchr(marks, c, sizeof marks))
        return state == DETAILS ? KEY : state;
    return ABSENT;
}

/* Runs the scanner until it decides or the bytes end, and returns how many it read. */
static size_t scan(int *state, bool details, const uint8_t *data, size_t size)
{
    size_t i = 0;

    for (; i < size && *state < FOUND; i++) {
        *state = *state < DETAILS ? scan_stamp(*state, data[i]) : scan_details(*state, data[i]);
        if (*state == DETAILS && !details)
            *state = FOUND;
    }
    return i;
}

/* The bytes up to and including the first newline, or 0 if there is none. */
static size_t line_size(const uint8_t *data, size_t size)
{
    const uint8_t *newline = (const uint8_t *)memchr(data, '\n', size);

    return newline ? (size_t)(newline - data) + 1 : 0;
}

/* Offers `size` bytes, prefix and text. Once they are taken, the buffer has only its held bytes. */
static inline bool deliver(job *j, unmux_line_buffer *b, const uint8_t *data, size_t prefix,
                           size_t size, bool last)
{
    const unmux_stream stream = b == &j->lines->err ? UNMUX_STDERR : UNMUX_STDOUT;
    const unmux_line line = {data,   prefix,         data + prefix, size - prefix,
                             stream, !b->continued_, last};

    j->refused = !j->sink(j->context, &line);
    if (j->refused)
        return false;
    b->continued_ = !last;
    b->prefix_ = 0;
    b->size_ = b->held_;
    return true;
}

static void make_room(job *j, unmux_line_buffer *b)
{
    const size_t part = b->size_ - b->held_;

    if (deliver(j, b, b->data, b->prefix_, part, false))
        memmove(b->data, b->data + part, b->held_);
}

/* Copies text, up to the end of one line, into the buffer. Returns how much. */
static size_t buffer_text(job *j, unmux_line_buffer *b, const uint8_t *data, size_t size)
{
    if (b->size_ == b->capacity) {
        make_room(j, b);
        return 0;
    }
    size = smaller(size, b->capacity - b->size_);
    const size_t line = line_size(data, size);

    memcpy(b->data + b->size_, data, line > 0 ? line : size);
    if (line > 0)
        return deliver(j, b, b->data, b->prefix_, b->size_ + line, true) ? line : 0;
    b->size_ += size;
    return size;
}

/* Takes text, up to the end of one line, with no copy if it can. Returns how much. */
static inline size_t take_text(job *j, unmux_line_buffer *b, const uint8_t *data, size_t size)
{
    if (b->size_ > 0)
        return buffer_text(j, b, data, size);
    const size_t line = line_size(data, size);

    if (line > 0)
        return deliver(j, b, data, 0, line, true) ? line : 0;
    if (size > b->capacity)
        return deliver(j, b, data, 0, size, false) ? size : 0;
    return buffer_text(j, b, data, size);
}

/* Takes bytes at the start of a fragment, and returns how many. */
static size_t take_prefix(job *j, unmux_line_buffer *b, const unmux_piece *piece)
{
    const bool starts_line = b->size_ == b->held_ && !b->continued_;
    const size_t fragment = j->decoder->mode == UNMUX_RAW ? (size_t)FRAGMENT : SIZE_MAX;
    const size_t limit = smaller(piece->size, b->capacity - b->held_);
    int state = b->held_ > 0 ? b->scan_ : j->lines->timestamps ? 0 : DETAILS;
    const size_t size = scan(&state, j->lines->details, piece->data, limit);

    if (state == ABSENT || (state != FOUND && (size < piece->size || piece->last))) {
        b->held_ = 0; /* it was text all along */
        b->fragment_ = SIZE_MAX;
        return 0;
    }
    if (state == FOUND && starts_line && b->held_ == 0) {
        const size_t text = line_size(piece->data + size, smaller(piece->size - size, fragment));

        if (text > 0) {
            if (!deliver(j, b, piece->data, size, size + text, true))
                return 0;
            b->fragment_ = fragment;
            return size + text;
        }
    }
    if (size > b->capacity - b->size_) {
        make_room(j, b);
        return 0;
    }
    memcpy(b->data + b->size_, piece->data, size);
    b->size_ += size;
    b->held_ += size;
    b->scan_ = (uint8_t)state;
    if (state == FOUND) {
        if (starts_line)
            b->prefix_ = b->held_;
        else
            b->size_ -= b->held_;
        b->held_ = 0;
        b->fragment_ = fragment;
    }
    return size;
}

static size_t take_message(job *j, const unmux_piece *p)
{
    const unmux_line line = {p->data, 0, p->data, p->size, p->stream, p->first, p->last};

    j->refused = !j->sink(j->context, &line) && p->size > 0;
    return j->refused ? 0 : p->size;
}

static unmux_line_buffer *buffer_for(const job *j, const unmux_piece *piece)
{
    return piece->stream == UNMUX_STDERR ? &j->lines->err : &j->lines->out;
}

/* The two sinks deliver at most one line and leave the rest, so that the drain charges each line to
 * the budget. One that takes nothing, and was not refused, has still changed state. */
static size_t take_plain(void *context, const unmux_piece *piece)
{
    job *j = (job *)context;

    if (piece->stream == UNMUX_DAEMON_ERROR)
        return take_message(j, piece);
    return piece->size > 0 ? take_text(j, buffer_for(j, piece), piece->data, piece->size) : 0;
}

static size_t take_prefixed(void *context, const unmux_piece *piece)
{
    job *j = (job *)context;
    unmux_line_buffer *b = buffer_for(j, piece);
    size_t taken;

    if (piece->stream == UNMUX_DAEMON_ERROR || piece->size == 0)
        return take_plain(j, piece);
    if (b->fragment_ == 0) {
        taken = take_prefix(j, b, piece);
    } else {
        taken = take_text(j, b, piece->data, smaller(piece->size, b->fragment_));
        b->fragment_ -= taken;
    }
    if (j->decoder->mode == UNMUX_RAW ? taken > 0 && piece->data[taken - 1] == '\n'
                                      : taken == piece->size && piece->last)
        b->fragment_ = 0;
    return taken;
}

unmux_status unmux_drain_lines(unmux_decoder *d, unmux_input *in, unmux_budget *budget,
                               unmux_lines *lines, unmux_line_sink *sink, void *context)
{
    job j = {lines, sink, context, d, false};
    unmux_sink *take = lines->timestamps || lines->details ? take_prefixed : take_plain;
    unmux_status status;

    do
        status = unmux_drain(d, in, budget, take, &j);
    while (status == UNMUX_BLOCKED && !j.refused);
    return status;
}

static bool flush(job *j, unmux_line_buffer *b)
{
    b->held_ = 0;
    return (b->size_ == 0 && !b->continued_) || deliver(j, b, b->data, b->prefix_, b->size_, true);
}

bool unmux_finish_lines(unmux_lines *lines, unmux_line_sink *sink, void *context)
{
    job j = {lines, sink, context, NULL, false};

    return flush(&j, &lines->out) && flush(&j, &lines->err);
}
