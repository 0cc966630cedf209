/* The filter's files. Calls survive short writes, signals and non-blocking pipes, and exit with a
 * message on any other failure. */
#ifndef FILTER_IO_H
#define FILTER_IO_H

#include "options.h"
#include "unmux_split.h"

/* Input and output together stay well inside a core's second-level cache. */
enum {
    READ_SIZE = 65536
};

/* Opens the files. If both outputs are one file, the splitter's two outputs are one buffer. */
void io_open(const options *o, unmux_splitter *splitter);
void io_close(void);

/* Returns no bytes at the end of the input. */
unmux_input io_read(void);

/* Appends two runs of bytes to a stream's output, in one write where they fit. */
void io_put(unmux_stream stream, const void *head, size_t head_size, const void *rest,
            size_t rest_size);
void io_flush(void);

/* Write to the process's own stderr, after all earlier output. */
void io_tell(const void *data, size_t size);
__attribute__((format(printf, 1, 2))) void io_tellf(const char *format, ...);

#endif
