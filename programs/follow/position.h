/* A position in a log, known by the records that come just before it.
 *
 * The API has no offsets, and a time is no position, since records share timestamps and clocks are
 * set back. But a record is the same in every answer, so a later answer can be searched for it.
 *
 * Records that share a time may also share their text, and podman makes thousands of those. So a
 * position is counted from the start of its *group*, which is the last place where the time
 * changed. */
#ifndef FOLLOW_POSITION_H
#define FOLLOW_POSITION_H

#include "record.h"

enum {
    REMEMBERED = 32
};

typedef enum anchor {
    ADRIFT,      /* the group may have begun before the tail that was read */
    AT_START,    /* it starts the log, or as much of the log as can be read */
    AFTER_RECORD /* the record before it was read */
} anchor;

typedef struct position {
    uint64_t records;            /* how many have been passed */
    uint64_t recent[REMEMBERED]; /* a ring of their fingerprints */
    uint64_t group_hash;
    int64_t group_size;
    anchor anchor;
    int64_t time;   /* the group's */
    uint64_t inner; /* how many of the last records began inside a line */
    bool at_end;    /* a tail once ended here */
} position;

typedef enum likeness {
    UNRELATED,
    OVERLAPPING, /* the last record is a known one, but the records before it differ */
    ALIKE,       /* they end in the same records, but their groups may start elsewhere */
    SAME
} likeness;

/* The last of the places in an answer that were most like the position. */
typedef struct miss {
    likeness likeness;
    position position; /* empty if they were all UNRELATED */
    int64_t alike;     /* how many were ALIKE */
} miss;

uint64_t fingerprint(const record *r);
void position_advance(position *p, const record *r, uint64_t fingerprint);

/* The fingerprint of the last record. There must be one. */
uint64_t position_last(const position *p);

/* Compares the position that an answer has reached with the one that is sought. */
likeness position_compare(const position *reached, const position *sought);

#endif
