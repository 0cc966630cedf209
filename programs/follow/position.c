#include "position.h"

#include <string.h>

static size_t kept(const position *p)
{
    return p->streak_count < MOST_STREAKS ? (size_t)p->streak_count : MOST_STREAKS;
}

/* Where a streak is in the ring. The latest has the age 0. */
static size_t slot(const position *p, size_t age)
{
    return (size_t)((p->streak_count - 1 - age) % MOST_STREAKS);
}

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

streak position_last(const position *p)
{
    return p->streaks[slot(p, 0)];
}

void position_advance(position *p, uint64_t fingerprint)
{
    if (p->streak_count > 0 && position_last(p).fingerprint == fingerprint) {
        p->streaks[slot(p, 0)].count++;
        return;
    }
    p->streak_count++;
    p->streaks[slot(p, 0)] = (streak){fingerprint, 1};
    if (p->streak_count > MOST_STREAKS)
        p->from_start = false;
}

int64_t position_length(const position *p)
{
    uint64_t records = 0;

    for (size_t i = 0; i < kept(p); i++)
        records += p->streaks[i].count;
    return (int64_t)records;
}

bool position_is_vague(const position *p)
{
    return p->streak_count == 1 && !p->from_start;
}

bool position_contains(const position *p, uint64_t fingerprint)
{
    for (size_t i = 0; i < kept(p); i++)
        if (p->streaks[i].fingerprint == fingerprint)
            return true;
    return false;
}

/* A tail or a rotation can cut the oldest streak short, so its count matters only if it is alone.
 */
static bool end_alike(const position *a, const position *b)
{
    const size_t common = kept(a) < kept(b) ? kept(a) : kept(b);

    for (size_t age = 0; age < common; age++) {
        const streak *of_a = &a->streaks[slot(a, age)];
        const streak *of_b = &b->streaks[slot(b, age)];
        const bool count_matters = age == 0 || age + 1 < common;

        if (of_a->fingerprint != of_b->fingerprint || (count_matters && of_a->count != of_b->count))
            return false;
    }
    return true;
}

likeness position_compare(const position *reached, const position *sought)
{
    if (!position_contains(sought, position_last(reached).fingerprint))
        return UNRELATED;
    if (position_is_vague(sought))
        return SAME;
    if (!end_alike(reached, sought))
        return OVERLAPPING;
    return kept(reached) < kept(sought) || position_is_vague(reached) ? TRUNCATED : SAME;
}
