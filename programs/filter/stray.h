/* Looks for frames in input that does not start with a header, which auto mode takes for TTY
 * output. They mean that a capture was saved wrongly. Either of two signs counts:
 *
 *   - a header straight after a wrapper: a byte order mark, or a line that is empty (the end of
 *     HTTP's headers) or hexadecimal (the size of an HTTP chunk);
 *   - a run of frames that hold lines of text, as in a capture that has lost its start. It must be
 *     three frames long, or reach the end of the input.
 *
 * Only the first STRAY_WINDOW bytes are searched. How they are cut into reads changes nothing. */
#ifndef FILTER_STRAY_H
#define FILTER_STRAY_H

#include "unmux.h"

enum {
    STRAY_WINDOW = 1 << 18
};

/* Zeroed, it is ready. */
typedef struct stray_search {
    uint64_t found; /* the offset of the stray header, or 0 while there is none */

    /* The rest is private. */
    bool over;            /* no more input can change the answer */
    uint64_t offset;      /* bytes searched */
    uint64_t recent;      /* the last eight of them */
    bool line_has_text;   /* this line can be neither empty nor a chunk's size */
    uint64_t wrapper_end; /* of the latest wrapper */
    uint64_t run_start;
    uint64_t run_end;
    unsigned run_frames;
    bool frame_is_long; /* the latest of them */
} stray_search;

/* Searches the next read. Returns its size or, if this call sets `found`, how much of it that took.
 */
size_t stray_scan(stray_search *search, unmux_input read);

/* Call at the end of the input. It may set `found`. */
void stray_finish(stray_search *search);

#endif
