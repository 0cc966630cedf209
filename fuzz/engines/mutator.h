/* A frame-aware mutator. Changing single bytes of a stream mostly breaks the next header; this
 * inserts, removes, resizes and divides whole frames, and keeps the lengths right. */
#ifndef FUZZ_MUTATOR_H
#define FUZZ_MUTATOR_H

#include <stddef.h>
#include <stdint.h>

enum {
    SMALL_INPUT = 2048 /* the most that an input is let grow to */
};

/* Changes a target's input in place, and returns its new size. */
size_t mutate_frames(uint8_t *data, size_t size, size_t max_size, uint64_t *random);

/* Puts a new scale before a small input, which needs room for it, and returns the new size. The
 * stream that it stands for has at most `limit` bytes. */
size_t add_scale(uint8_t *data, size_t size, size_t limit, uint64_t *random);

#endif
