#include "bookmark.h"

enum {
    SPARE_RECORDS = 64, /* a tail has room for so many new ones */
    GROWTH = 4,
    SHORT_TAIL = 16,
    LONG_TAIL = 1 << 20 /* podman holds a tail in memory, so beyond this the whole log is better */
};

int64_t bookmark_tail(const bookmark *b)
{
    if (b->safe_tail > 0)
        return b->safe_tail;
    if (b->position.records > 0 && b->position.anchor == AT_START)
        return ALL_LINES;
    return b->position.group_size + SPARE_RECORDS;
}

void bookmark_probed(bookmark *b, const read_result *probe, int64_t since)
{
    tail_search *s = &b->search;

    s->probe = PROBE_EMPTY;
    if (probe->records > 0) {
        s->probe = probe->first_time < since ? PROBE_TOO_OLD : PROBE_FOUND;
        s->last_record = position_last(&probe->reached);
    }
    if (b->first_tail == 0) { /* what is wanted starts here */
        b->position = probe->reached;
        b->position.at_end = true;
        b->first_tail = ALL_LINES;
    }
    if (s->tail == 0)
        s->tail = b->position.records > 0 ? bookmark_tail(b) : b->first_tail;
}

void bookmark_forget_misses(bookmark *b)
{
    if (b->search.too_short == 0)
        return;
    b->search.too_short = 0;
    b->search.nearest = (miss){0};
}

static bool reaches_end(const tail_search *s, const read_result *answer)
{
    if (answer->error_size > 0)
        return false;
    if (s->probe == PROBE_EMPTY)
        return answer->records == 0;
    if (s->probe == PROBE_TOO_OLD || answer->found_expected)
        return true;

    /* The log may have grown so fast that a full tail starts after the record that was last. */
    const bool starts_before_position = answer->found && answer->shown < answer->records;

    return !starts_before_position && answer->records >= s->tail;
}

/* This and the next two choose a tail. They return false if none is left. */
static bool bisect(tail_search *s)
{
    const int64_t middle = s->too_short + (s->too_long - s->too_short) / 2;
    const int64_t grown = s->too_short > 0 ? GROWTH * s->too_short : SHORT_TAIL;

    s->tail = middle < grown ? middle : grown;
    return s->tail > s->too_short;
}

static bool lengthen(tail_search *s, const read_result *answer, const position *sought)
{
    const bool was_all = answer->records < s->tail;

    s->too_short = s->tail;
    s->nearest = answer->nearest;
    if (sought->anchor == ADRIFT && s->nearest.alike > 0 && s->nearest.position.anchor != ADRIFT)
        return false;
    if (s->too_long > 0)
        return !was_all && bisect(s);
    s->tail = was_all || s->tail > LONG_TAIL ? ALL_LINES : GROWTH * s->tail;
    return s->too_short != ALL_LINES;
}

static bool shorten(tail_search *s)
{
    s->too_long = s->tail;
    return s->probe != PROBE_EMPTY && bisect(s);
}

/* With no last record to look for, an answer may have stopped at damage before the position. */
static bool may_hide_damage(const tail_search *s)
{
    return s->probe != PROBE_FOUND && (s->too_long > 0 || s->nearest.likeness == UNRELATED);
}

static verdict on_caught_up(bookmark *b, int64_t records)
{
    const bool met_damage = b->search.too_long > 0 || b->safe_tail > 0;

    b->safe_tail = met_damage && records < b->position.group_size + SPARE_RECORDS ? records : 0;
    b->first_tail = ALL_LINES; /* if the log was empty, all that comes is new */

    /* Records that were shown may still lie before the damage, so some position must be kept. */
    if (b->position.records == 0)
        b->position = b->abandoned;
    return CAUGHT_UP;
}

/* No tail holds both the position and the end of the log. This goes on from the nearest record
 * that was shown or, if none is left, from the earliest that can be read. */
static verdict move_to_nearest(bookmark *b)
{
    const tail_search *s = &b->search;

    /* A daemon writes a group at once, so where a tail ended is the last place alike. */
    const bool is_certain = s->nearest.alike == 1 || (s->nearest.alike > 1 && b->position.at_end);

    if (b->position.records > 0)
        b->abandoned = b->position;
    b->position = s->nearest.position;
    if (b->position.anchor == ADRIFT) /* no longer tail can be read */
        b->position.anchor = AT_START;
    b->first_tail = s->too_short;
    b->safe_tail = s->too_long > 0 ? s->too_short : 0;
    return is_certain ? MOVED : LOST;
}

verdict bookmark_judge(bookmark *b, const read_result *snapshot)
{
    tail_search *s = &b->search;
    const bool reached_end = reaches_end(s, snapshot);
    verdict last_word = UNREADABLE;

    if (snapshot->found)
        b->position.at_end = true;
    if (reached_end && snapshot->found) {
        last_word = on_caught_up(b, snapshot->records);
    } else if ((!reached_end || snapshot->records == 0) && !s->retried) {
        s->retried = true;
        return DOUBTFUL;
    } else if (reached_end ? lengthen(s, snapshot, &b->position) : shorten(s)) {
        return OTHER_TAIL;
    } else if (s->too_short > 0 && !may_hide_damage(s)) {
        last_word = move_to_nearest(b);
    }
    *s = (tail_search){0};
    return last_word;
}
