#include "time_share.h"

#include <time.h>

enum {
    SHARE = 16,      /* large inputs get one part in this many */
    CHECK_EVERY = 16 /* calls, to keep the clock out of the profile */
};

bool large_is_due(time_share *s)
{
    struct timespec time;

    if (!s->spending && s->calls++ % CHECK_EVERY != 0)
        return false;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const int64_t now = time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
    const int64_t passed = s->checked ? now - s->checked : 0;

    s->credit += s->spending ? -passed * (SHARE - 1) : passed;
    s->checked = now;
    return s->spending = s->credit > 0;
}
