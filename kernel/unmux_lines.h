/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors
 *
 * Whole lines. Frames are not lines: a daemon cuts long lines into fragments, packs short ones
 * together, and can put stderr in the middle of a stdout line. Needs unmux.[ch] and
 * unmux_drain.[ch].
 */
#ifndef UNMUX_LINES_H
#define UNMUX_LINES_H

#include "unmux_drain.h"

#ifdef UNMUX_PREFIX
#define unmux_drain_lines UNMUX_SYMBOL_(unmux_drain_lines)
#define unmux_finish_lines UNMUX_SYMBOL_(unmux_finish_lines)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A line, or part of one. It points into the input when the line lies within one piece, and into a
 * line buffer otherwise, and is valid until the sink returns. */
typedef struct unmux_line {
    const uint8_t *prefix; /* `timestamp SP`, `details SP` or both, on a line's first part only */
    size_t prefix_size;    /* 0 if none was promised, or if the text lacks it */
    const uint8_t *text;   /* always prefix + prefix_size; with its newline, if it has one */
    size_t text_size;
    unmux_stream stream; /* never UNMUX_STDIN, which joins stdout */
    bool first;          /* it starts its line */
    bool last;           /* it ends its line */
} unmux_line;

/* Returns false to push back; the line is then offered again by the next call. A daemon error comes
 * as it is, one frame as one line, and an empty one is always taken. The sink must not use or free
 * the arguments of the call that it serves. */
typedef bool unmux_line_sink(void *context, const unmux_line *line);

/* Holds one stream's unfinished line. A line comes whole if `capacity` covers its text and twice
 * its prefix. A longer one may come in parts, and a prefix longer than `capacity` stays as text. */
typedef struct unmux_line_buffer {
    uint8_t *data;
    size_t capacity;

    size_t size_, prefix_, held_, fragment_; /* private from here on */
    uint8_t scan_;
    bool continued_;
} unmux_line_buffer;

/* One per connection. Zero it, then set the two buffers and the prefixes that were requested. */
typedef struct unmux_lines {
    unmux_line_buffer out, err;
    bool timestamps;
    bool details;
} unmux_lines;

/* unmux_drain() for lines, with the same statuses, in time linear in the input. Each line or part
 * costs at least one frame of the budget, even where many share a frame.
 *
 * The prefix is looked for at the start of each frame; in raw mode, at the start of each line and
 * after every 16,384 bytes of one. A line keeps its first fragment's prefix and drops the rest. */
unmux_status unmux_drain_lines(unmux_decoder *decoder, unmux_input *input, unmux_budget *budget,
                               unmux_lines *lines, unmux_line_sink *sink, void *context);

/* Delivers stdout's and then stderr's unterminated line. Call it when the input ends or fails.
 * Returns false if the sink pushed back: call again once it has room. */
bool unmux_finish_lines(unmux_lines *lines, unmux_line_sink *sink, void *context);

#ifdef __cplusplus
}
#endif

#endif
