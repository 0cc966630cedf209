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
#define unmux_flush_lines UNMUX_SYMBOL_(unmux_flush_lines)
#define unmux_finish_lines UNMUX_SYMBOL_(unmux_finish_lines)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A line, or part of one, valid until the sink returns. It points into a line buffer or, for a
 * usual line that lies within one piece, into the input. */
typedef struct unmux_line {
    const uint8_t *prefix; /* `timestamp SP`, `details SP` or both, on a line's first part only */
    size_t prefix_size;    /* 0 if none was promised, or if the text lacks it */
    const uint8_t *text;   /* always prefix + prefix_size; with its newline, if it has one */
    size_t text_size;
    unmux_stream stream;        /* never UNMUX_STDIN, which joins stdout */
    bool first;                 /* it starts its line */
    bool last;                  /* it ends its line */
    const uint8_t *line_prefix; /* the first part's prefix, on every part */
    size_t line_prefix_size;
} unmux_line;

/* Returns false to push back; the whole line is then offered again by the next call. A daemon error
 * comes as it is, one frame as one line, and an empty one is always taken. The sink must not use or
 * free the arguments of the call that it serves. */
typedef bool unmux_line_sink(void *context, const unmux_line *line);

/* Holds one stream's unfinished line. A line comes whole if `capacity` covers its text, its prefix
 * and the next fragment's. A longer one may come in parts, which never end inside a UTF-8 character
 * if `capacity` covers those two prefixes and four bytes more.
 *
 * A prefix longer than `capacity` stays as text. A line whose prefix leaves no room for the next
 * fragment's, or for text that starts like one, forgets it and goes on as a line that has none. */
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
    /* A new timestamp starts a new line. That is right where a line's own timestamp is repeated on
     * its fragments, as dockerd does. It is wrong for dockerd's journald driver and for podman,
     * which stamp each anew. */
    bool split_stamps;
} unmux_lines;

/* unmux_drain() for lines, with the same statuses, in time linear in the input. Each line or part
 * costs at least one frame of the budget, even where many share a frame.
 *
 * A prefix is looked for at the start of each frame. Raw input has none, so there it is looked for
 * at the start of each line, and 16,384 bytes after the last one. If it is not there, the daemon
 * may have lengthened the text: an exact repeat of the line's prefix then counts from up to 49,152
 * bytes after, unless that prefix is a lone space or fills over half of the buffer. (A repeat may
 * also be missed if the prefix holds its own first 64 bytes twice, which no timestamp does.)
 *
 * A line keeps its first prefix and drops the later ones. But one with other details, or with
 * another timestamp under `split_stamps`, starts a new line, and the old one ends with no newline.
 * A line with no prefix ends only at a newline. */
unmux_status unmux_drain_lines(unmux_decoder *decoder, unmux_input *input, unmux_budget *budget,
                               unmux_lines *lines, unmux_line_sink *sink, void *context);

/* Delivers the text that stdout's and then stderr's unfinished line has so far, as a part: for a
 * prompt or a progress line, after a silence. The rest comes later as the same line. It keeps back
 * a cut character, and bytes that may yet be a prefix. Returns false if the sink pushed back:
 * call again once it has room. */
bool unmux_flush_lines(unmux_lines *lines, unmux_line_sink *sink, void *context);

/* Delivers stdout's and then stderr's unterminated line. Call it when the input ends or fails.
 * Returns false if the sink pushed back: call again once it has room. */
bool unmux_finish_lines(unmux_lines *lines, unmux_line_sink *sink, void *context);

#ifdef __cplusplus
}
#endif

#endif
