/* Gives inputs of real sizes a share of a campaign's time. One can cost as much as ten thousand small
 * ones, so an engine that chose for itself would run either none of them or little else. */
#ifndef FUZZ_SIZES_H
#define FUZZ_SIZES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SMALL_INPUT = 2048
};

/* Zeroed, it is ready. */
typedef struct time_share {
    int64_t credit, checked; /* in nanoseconds */
    unsigned calls;
    bool spending;
} time_share;

/* Whether the next input should be large. If so, the time until the next call is charged to it. */
bool large_is_due(time_share *share);

/* Puts a new scale before a small input, which needs room for it, and returns the new size. The
 * stream that it stands for has at most `limit` bytes. */
size_t add_scale(uint8_t *data, size_t size, size_t limit, uint64_t *random);

#endif
