/* What a connection carries: a stream in memory, sent round and round. The feeder writes from it,
 * and the sink checks against it. A line is one frame or, from a TTY, ends at a newline. */
#ifndef LATENCY_TRAFFIC_H
#define LATENCY_TRAFFIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TRAFFIC_OVERLAP = 65536,
    PROBE_SIZE = 16 /* of each frame in a quiet message or a request */
};

typedef struct traffic {
    uint8_t *wire; /* `size` bytes, then the first TRAFFIC_OVERLAP again, so that no read wraps */
    size_t size;
    bool raw;         /* a TTY's output, which has no frames */
    double line_size; /* the mean, with any header */
} traffic;

/* These exit with a message if they cannot. A size of 0 asks for the usual one. */
traffic traffic_generate(const char *workload, size_t size);
traffic traffic_load(const char *path, size_t size);
traffic traffic_of_probes(void);

/* The length in the header at an offset, read without the kernel's help. */
static inline size_t traffic_frame_length(const traffic *t, size_t at)
{
    const uint8_t *h = t->wire + at;

    return (uint32_t)h[4] << 24 | (uint32_t)h[5] << 16 | (uint32_t)h[6] << 8 | h[7];
}

/* The size of the line that starts at an offset. */
size_t traffic_line_size(const traffic *t, size_t at);

/* Where the connection after the one that starts at `at` starts, so that each differs. */
size_t traffic_stagger(const traffic *t, size_t at);

#endif
