/* A seeded generator of streams of any size, in constant memory. It shares no code with the kernel,
 * and the same workload, size and seed give the same bytes on every platform. */
#ifndef CORPUS_GEN_H
#define CORPUS_GEN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum gen_workload {
    GEN_TINY,
    GEN_LOGS,
    GEN_BULK,
    GEN_EMPTY,
    GEN_HUGE,
    GEN_LONG_LINES,
    GEN_TTY,
    GEN_DAMAGED,
    GEN_STAMPED,
    GEN_WORKLOADS
} gen_workload;

extern const struct gen_info {
    const char *name, *about;
} gen_workloads[GEN_WORKLOADS];

/* Returns GEN_WORKLOADS for an unknown name. */
gen_workload gen_find(const char *name);

/* The next bytes on the wire, valid until the next call. */
typedef struct gen_chunk {
    const uint8_t *data;
    size_t size;
    int stream; /* 1 or 2 if a decoder should deliver them; 0 for a header or damage */
} gen_chunk;

enum {
    GEN_CHUNK_MAX = 32768
};

typedef struct gen {
    gen_workload workload;
    uint64_t seed, random;
    uint64_t left;       /* wire bytes still to come */
    uint32_t frame_left; /* of the current payload */
    uint32_t line_left;  /* of the current long line, after this frame */
    uint64_t lines;      /* stamped lines begun, which sets their time */
    int stream;
    uint8_t chunk[GEN_CHUNK_MAX];
    uint8_t text[2 * GEN_CHUNK_MAX];
} gen;

/* The stream is `size` bytes long, less any end too short to hold a header. */
void gen_start(gen *g, gen_workload workload, uint64_t size, uint64_t seed);
bool gen_next(gen *g, gen_chunk *chunk);

/* Writes a whole stream of up to `size` bytes to `wire`, and returns its size. */
size_t gen_fill(uint8_t *wire, gen_workload workload, size_t size, uint64_t seed);

#endif
