/* Labelled lines to stdout and stderr, through one queue, so that they never mix or reorder. */
#ifndef FOLLOW_OUTPUT_H
#define FOLLOW_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

/* Call before any file is opened. `resume` is called when a stalled output has caught up. Once
 * stdout has no reader, the process ends as a write would end it. A signal ends it between lines.
 */
void output_open(void (*resume)(void));

/* Adds a line, with a newline if it has none. It never refuses, so the queue is bounded only by
 * callers who hold back while the output is stalled. */
void output_line(int fd, const char *label, const void *prefix, size_t prefix_size,
                 const void *text, size_t text_size);

/* Writes as much as it can. Returns false if that leaves the output stalled. */
bool output_flush(void);
bool output_stalled(void);

#endif
