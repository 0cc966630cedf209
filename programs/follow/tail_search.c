#include "tail_search.h"

enum {
    GROWTH = 4,
    SHORT_TAIL = 16,
    LONG_TAIL = 1 << 20 /* podman holds a tail in memory, so beyond this the whole log is better */
};

bool search_reached_end(const tail_search *s, const read_result *answer)
{
    if (answer->error_size > 0)
        return false;
    if (s->probe == PROBE_EMPTY) /* the log was empty, or its last record is damaged */
        return answer->records == 0;
    if (s->probe == PROBE_TOO_OLD || answer->found_expected)
        return true;

    /* The log may have grown so fast that a full tail starts after the record that was last. */
    const bool starts_before_position = answer->found && answer->shown < answer->records;

    return !starts_before_position && answer->records >= s->tail;
}

void search_forget_misses(tail_search *s)
{
    if (s->too_short == 0)
        return;
    s->too_short = 0;
    s->nearest = (position){0};
    s->nearness = UNRELATED;
}

static bool bisect(tail_search *s)
{
    const int64_t middle = s->too_short + (s->too_long - s->too_short) / 2;
    const int64_t grown = s->too_short > 0 ? GROWTH * s->too_short : SHORT_TAIL;

    s->tail = middle < grown ? middle : grown;
    return s->tail > s->too_short;
}

bool search_longer(tail_search *s, const read_result *answer)
{
    const bool was_all = answer->records < s->tail;

    s->too_short = s->tail;
    s->nearest = answer->nearest;
    s->nearness = answer->nearness;
    if (s->too_long > 0)
        return !was_all && bisect(s);
    s->tail = was_all || s->tail > LONG_TAIL ? ALL_LINES : GROWTH * s->tail;
    return s->too_short != ALL_LINES;
}

bool search_shorter(tail_search *s)
{
    s->too_long = s->tail;
    return bisect(s);
}
