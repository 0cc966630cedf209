#include "position.h"

#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* Every byte of a log is hashed, so this takes eight at a time. */
uint64_t fingerprint(const record *r)
{
    uint64_t hash = mix(r->stream, (uint64_t)r->size << 8);
    uint64_t word;
    size_t at = 0;

    for (; r->size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, r->data + at, sizeof word);
        hash = mix(hash, word);
    }
    word = 0;
    memcpy(&word, r->data + at, r->size - at);
    return mix(hash, word);
}

/* The last record has the age 0. */
static uint64_t recall(const position *p, uint64_t age)
{
    return p->recent[(p->records - 1 - age) % REMEMBERED];
}

/* A TTY's run can begin in mid-line. After a rotation its first record may start the log, and would
 * then be taken for any copy of it that had started a group. */
static bool repeats_inner_record(const position *p, uint64_t fingerprint)
{
    for (uint64_t age = 0; age < p->inner && age < REMEMBERED; age++)
        if (recall(p, age) == fingerprint)
            return true;
    return false;
}

void position_advance(position *p, const record *r, uint64_t fingerprint)
{
    /* A piece from inside a line can recur after other records, so it cannot mark a place. */
    const bool is_fragment = r->size >= FRAGMENT && !ends_line(r);
    const bool can_start_group = r->start == AT_BOUNDARY && !is_fragment;
    const bool has_new_time = p->records > 0 && r->time != p->time;

    if (can_start_group && has_new_time && !repeats_inner_record(p, fingerprint)) {
        p->anchor = AFTER_RECORD;
        p->group_hash = 0;
        p->group_size = 0;
    }
    if (can_start_group)
        p->time = r->time;
    p->group_hash = mix(p->group_hash, fingerprint);
    p->group_size++;
    p->recent[p->records++ % REMEMBERED] = fingerprint;
    p->inner = r->start == AT_BOUNDARY ? 0 : p->inner + 1;
    p->at_end = false;
}

uint64_t position_last(const position *p)
{
    return recall(p, 0);
}

likeness position_compare(const position *reached, const position *sought)
{
    const uint64_t known = sought->records < REMEMBERED ? sought->records : REMEMBERED;
    const bool both_anchored = reached->anchor != ADRIFT && sought->anchor != ADRIFT;
    bool overlaps = false;

    if (both_anchored && reached->group_hash == sought->group_hash)
        return SAME;
    for (uint64_t age = 0; age < known && !overlaps; age++)
        overlaps = recall(sought, age) == position_last(reached);
    if (!overlaps)
        return UNRELATED;
    for (uint64_t age = 0; age < known && age < reached->records; age++)
        if (recall(reached, age) != recall(sought, age))
            return OVERLAPPING;
    return ALIKE;
}
