/* The naive decoder that the kernel is judged against. It sees a whole stream at once, and takes
 * only the names of modes and verdicts from the kernel. */
#ifndef MODEL_REFERENCE_H
#define MODEL_REFERENCE_H

#include "unmux.h"

typedef struct ref_frame {
    const uint8_t *payload;
    size_t size; /* less than `length` if the input ends first */
    uint64_t length;
    int stream;
} ref_frame;

typedef struct ref_stream {
    ref_frame *frames; /* raw input is one frame; one cut before any payload is left out */
    size_t count;
    bool raw;
    unmux_error verdict;
    size_t offset;
} ref_stream;

/* The bytes that the frames of a stream of this size can need. */
#define REF_ROOM(size) (((size) / 8 + 1) * sizeof(ref_frame))

ref_stream ref_decode_into(ref_frame *room, const uint8_t *wire, size_t size, unmux_mode mode,
                           uint32_t max_frame);

#endif
