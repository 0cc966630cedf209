/* A position in a log: the fingerprints of the records that come just before it.
 *
 * The API has no offsets, and a time is no position, since records share timestamps and clocks are
 * set back. But a record is the same in every answer, so a later answer can be searched for it. */
#ifndef FOLLOW_POSITION_H
#define FOLLOW_POSITION_H

#include "record.h"

enum {
    MOST_STREAKS = 32
};

/* Records in a row that are alike in stream, time and text. podman makes thousands of them. */
typedef struct streak {
    uint64_t fingerprint;
    uint64_t count;
} streak;

typedef struct position {
    streak streaks[MOST_STREAKS]; /* a ring of the latest */
    uint64_t streak_count;        /* how many there have been; 0 before the first record */
    bool from_start;              /* the oldest in the ring starts the log */
} position;

typedef enum likeness {
    UNRELATED,
    OVERLAPPING, /* the last record is a known one, but the records around it differ */
    TRUNCATED,   /* it ends in the same records, but has fewer of them, as after a rotation */
    SAME
} likeness;

uint64_t fingerprint(const record *r);
void position_advance(position *p, uint64_t fingerprint);

/* The latest streak. There must be one. */
streak position_last(const position *p);

bool position_contains(const position *p, uint64_t fingerprint);

/* How many records an answer must have before the position, for it to be recognised. */
int64_t position_length(const position *p);

/* Whether it is known only by one streak, which may have begun before the tail that was read. Any
 * record of that streak is then the SAME position. */
bool position_is_vague(const position *p);

/* Compares the position that an answer has reached with the one that is sought. */
likeness position_compare(const position *reached, const position *sought);

#endif
