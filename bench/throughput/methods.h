/* The things that are timed. Each takes one read of a stream, and keeps its place for the next. */
#ifndef THROUGHPUT_METHODS_H
#define THROUGHPUT_METHODS_H

#include "unmux_lines.h"
#include "unmux_split.h"

/* Zeroed at the start of a stream, apart from the buffers. */
typedef struct reader {
    unmux_decoder decoder;
    unmux_lines lines;
    unmux_output out, err;
    unmux_path path;
    size_t overhang;     /* baselines: bytes of the last frame that lie in later reads */
    size_t payload_left; /* how many of those are payload */
    size_t stream;
} reader;

/* The sink of both line readers. It adds to a size_t. */
unmux_line_sink count_line;

/* Returns the payload bytes that it found, for checking. */
typedef size_t method(reader *r, unmux_input read);

/* The baselines trust their input, and may read a cut header's rest from beyond the read. */
method copy_all, walk_headers, split_plainly, find_lines;
method pull, drain_greedily, drain_in_turns, split, split_portably, join_lines;

#endif
