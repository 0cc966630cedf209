/* The filter's files. Calls survive short writes, signals and non-blocking pipes, and exit with a
 * message on any other failure. */
#ifndef FILTER_IO_H
#define FILTER_IO_H

#include "options.h"
#include "unmux_split.h"

/* Input and output together stay well inside a core's second-level cache. */
enum {
    READ_SIZE = 131072
};

/* Opens the files, or exits and changes none. If both outputs are one file, the splitter's two
 * outputs are one buffer. */
void io_open(const options *o, unmux_splitter *splitter);
void io_close(void);

/* Returns no bytes at the end of the input. */
unmux_input io_read(void);

/* Appends to UNMUX_STDOUT or UNMUX_STDERR. The bytes are never divided between two writes. */
void io_put(unmux_stream stream, const void *data, size_t size);
void io_flush(void);

/* Write to the process's own stderr, after all earlier output. */
void io_tell(const void *data, size_t size);
__attribute__((format(printf, 1, 2))) void io_tellf(const char *format, ...);

#endif
