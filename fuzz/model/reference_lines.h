/* The naive model of lines: strip each fragment's prefix, join the rest, cut at newlines. It sees a
 * whole stream at once, and shares nothing with the kernel. */
#ifndef MODEL_REFERENCE_LINES_H
#define MODEL_REFERENCE_LINES_H

#include "reference.h"

typedef struct ref_line {
    const uint8_t *start; /* on the wire, at its prefix */
    const uint8_t *end;   /* on the wire, or null if no newline ends it */
    const uint8_t *text;
    size_t text_size;
    size_t prefix_size;
    size_t next_prefix; /* the longest that came while it was open */
    size_t forgets_at;  /* how much of its text came before it forgot its prefix, or SIZE_MAX */
    size_t undecided;   /* its last bytes, which more input could make a prefix */
    bool contiguous;    /* it is one fragment, and did not have to end another line */
} ref_line;

/* Reads the lines of one stream. Zero it, and set the first group. */
typedef struct ref_lines {
    const ref_stream *stream;
    bool of_stderr;
    bool timestamps;
    bool details;
    bool split_stamps;
    size_t capacity;
    uint8_t *room; /* for a line's text: as many bytes as the wire has */

    size_t frame;
    size_t at;        /* in that frame */
    bool interrupted; /* the last line was ended by the next one's prefix */
} ref_lines;

/* Returns false if there are no more. The text lasts until the next call. */
bool ref_next_line(ref_lines *lines, ref_line *line);

/* How many of the text's last bytes are the start of a UTF-8 character that needs more. */
size_t ref_cut_character(const uint8_t *text, size_t size);

#endif
