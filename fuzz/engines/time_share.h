/* Gives inputs of real sizes a share of a campaign's time. One can cost as much as ten thousand
 * small ones, so an engine that chose for itself would run either none of them or little else. */
#ifndef FUZZ_TIME_SHARE_H
#define FUZZ_TIME_SHARE_H

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it is ready. */
typedef struct time_share {
    int64_t credit, checked; /* in nanoseconds */
    unsigned calls;
    bool spending;
} time_share;

/* Whether the next input should be large. If so, the time until the next call is charged to it. */
bool large_is_due(time_share *share);

#endif
