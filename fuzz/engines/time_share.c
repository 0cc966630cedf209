/* Gives inputs of real sizes a share of a campaign's time. One can cost as much as ten thousand
 * small ones, so an engine that chose for itself would run either none of them or little else. */
#include <time.h>

#include "mutator.h"

enum {
    SHARE = 16,      /* large inputs get one part in this many */
    CHECK_EVERY = 16 /* calls, to keep the clock out of the profile */
};

bool large_is_due(void)
{
    static int64_t credit; /* in nanoseconds */
    static int64_t checked;
    static unsigned calls;
    const bool was_large = credit > 0;
    struct timespec time;

    if (!was_large && calls++ % CHECK_EVERY != 0)
        return false;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const int64_t now = time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
    const int64_t passed = checked ? now - checked : 0;

    credit += was_large ? -passed * (SHARE - 1) : passed;
    checked = now;
    return credit > 0;
}
