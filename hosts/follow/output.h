/* Labelled lines to stdout and stderr, through one buffer, so that they never mix or reorder. */
#ifndef FOLLOW_OUTPUT_H
#define FOLLOW_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

enum {
    LONGEST_LABEL = 1024,
    LONGEST_LINE = 1 << 18
};

/* `resume` is called when a stalled output has caught up. */
void output_open(void (*resume)(void));

/* Adds a line, with a newline if it has none. Returns false, adding nothing, if stalled. */
bool output_line(int fd, const char *label, const void *text, size_t size);

/* Writes as much as it can. Returns false if that leaves the output stalled. */
bool output_flush(void);
bool output_stalled(void);

#endif
