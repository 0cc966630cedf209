/* The naive model of lines: strip each fragment's prefix, join the rest, cut at newlines. */
#ifndef TESTS_REFERENCE_LINES_H
#define TESTS_REFERENCE_LINES_H

#include "reference.h"

typedef struct ref_line {
    const uint8_t *prefix, *text;
    size_t prefix_size, text_size;
    size_t longest_repeat; /* of the prefixes dropped from it */
    size_t fragments;
} ref_line;

typedef struct ref_lines {
    ref_line *lines;
    size_t count;
    uint8_t *text;
} ref_lines;

typedef struct ref_prefixes {
    bool timestamps, details;
    size_t longest;
} ref_prefixes;

/* The lines of stdout, or of stderr. The caller frees `lines` and `text`. */
ref_lines ref_split_lines(const ref_stream *stream, bool of_stderr, ref_prefixes prefixes);

#endif
