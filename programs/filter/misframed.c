#include "misframed.h"

enum {
    NEAR = 1 << 17 /* holds the tail of one 48 KiB frame and all of the next */
};

static uint32_t start_of[NEAR + 1]; /* for each offset: where a frame that ends there starts */
static uint64_t recent;             /* the last eight bytes */
static size_t seen;

/* Whether four bytes are a stream and its padding. */
static bool opens_header(uint64_t bytes)
{
    return (bytes & 0xfcffffff) == 0;
}

size_t find_stray_frame(unmux_input read)
{
    if (read.size == 0)
        return seen <= NEAR ? start_of[seen] : 0;

    for (size_t i = 0; i < read.size && seen <= NEAR; i++) {
        recent = recent << 8 | read.data[i];
        seen++;

        const uint32_t length = (uint32_t)recent, tag = (uint32_t)(recent >> 32);
        if (seen == 4 && opens_header(recent))
            seen = NEAR + 1; /* it starts with a header, so the decoder is the judge */
        if (seen <= UNMUX_HEADER_SIZE || seen > NEAR)
            continue;
        if (opens_header(recent) && start_of[seen - 4])
            return start_of[seen - 4];
        if ((uint16_t)recent == ('\r' << 8 | '\n') && start_of[seen - 2])
            return start_of[seen - 2];
        /* Stream 0 does not count, since any run of zeros would be frames. */
        if (opens_header(tag) && tag != 0 && length <= NEAR - seen)
            start_of[seen + length] = (uint32_t)(seen - UNMUX_HEADER_SIZE);
    }
    return 0;
}
