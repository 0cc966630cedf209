/* A frame-aware mutator. Changing single bytes of a stream mostly breaks the next header; this
 * inserts, removes, resizes and divides whole frames, and keeps the lengths right. */
#ifndef FUZZ_MUTATOR_H
#define FUZZ_MUTATOR_H

#include <stddef.h>
#include <stdint.h>

/* Changes a target's input in place, and returns its new size. */
size_t mutate_frames(uint8_t *data, size_t size, size_t max_size, uint64_t *random);

#endif
