/* Chooses the tail to ask for, until an answer holds the position and the end of the log.
 *
 * A tail that is too short starts after the position. One that is too long meets a damaged record,
 * where the daemon stops. The search multiplies the tail until one is too long, and then bisects.
 */
#ifndef FOLLOW_TAIL_SEARCH_H
#define FOLLOW_TAIL_SEARCH_H

#include "reader.h"

/* Zeroed, no search is under way. */
typedef struct tail_search {
    int64_t tail;      /* the next to try */
    int64_t too_short; /* the longest that was, or 0 */
    int64_t too_long;  /* the shortest that was, or 0 */
    position nearest;  /* the nearest miss in the tail `too_short` */
    likeness nearness;

    bool retried; /* a doubtful answer has been asked for again */

    /* A probe asks for the log's last record. */
    enum {
        NOT_PROBED,
        PROBE_EMPTY,
        PROBE_TOO_OLD, /* `since` may leave it out of other answers */
        PROBE_FOUND
    } probe;
    uint64_t last_record; /* its fingerprint */
} tail_search;

/* Whether the answer for `tail` went on to the end of the log. dockerd may stop with no error. */
bool search_reached_end(const tail_search *s, const read_result *answer);

/* The position has moved on, so a tail that was too short may now hold it. */
void search_forget_misses(tail_search *s);

/* Each takes the verdict on `tail`, and chooses the next. They return false if none is left. */
bool search_longer(tail_search *s, const read_result *answer);
bool search_shorter(tail_search *s);

#endif
