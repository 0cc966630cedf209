/* What a connection carries: a stream in memory, sent round and round. The sender writes from it,
 * and the sink checks against it. */
#ifndef LATENCY_SCRIPT_H
#define LATENCY_SCRIPT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SCRIPT_OVERLAP = 65536,
    PROBE_SIZE = 16
};

typedef struct script {
    uint8_t *wire; /* `size` bytes, then the first SCRIPT_OVERLAP again, so that no read wraps */
    size_t size;
    bool raw;
    double line_size; /* the mean size of a frame with its header, or of a raw line */
} script;

/* These exit with a message if they cannot. A size of 0 asks for the usual one. */
script script_generate(const char *workload, size_t size);
script script_load(const char *path, size_t size);
script script_of_probes(void);

/* The length in the header at an offset, read without the kernel's help. */
static inline size_t script_length(const script *s, size_t at)
{
    const uint8_t *h = s->wire + at;

    return (uint32_t)h[4] << 24 | (uint32_t)h[5] << 16 | (uint32_t)h[6] << 8 | h[7];
}

/* Where the connection after the one that starts at `at` starts, so that each differs. */
size_t script_stagger(const script *s, size_t at);

#endif
