/* How far one log has been shown, and which tail to ask for in order to go on from there.
 *
 * A tail that is too short starts after the position. One that is too long meets a damaged record,
 * where the daemon stops, perhaps with no error. So a *probe* first asks for the log's last record.
 * The search multiplies the tail until one is too long, and then bisects. */
#ifndef FOLLOW_BOOKMARK_H
#define FOLLOW_BOOKMARK_H

#include "reader.h"

/* Zeroed, none is under way. */
typedef struct tail_search {
    enum {
        PROBE_EMPTY,   /* the log is empty, or its last record is damaged */
        PROBE_TOO_OLD, /* `since` may leave that record out of other answers */
        PROBE_FOUND
    } probe;
    uint64_t last_record; /* its fingerprint */

    int64_t tail;      /* of the next snapshot */
    int64_t too_short; /* the longest that was, or 0 */
    int64_t too_long;  /* the shortest that was, or 0 */
    miss nearest;      /* in the tail `too_short` */
    bool retried;      /* a doubtful answer has been asked for again */
} tail_search;

typedef struct bookmark {
    position position;
    position abandoned; /* the last one that could not be found again */
    int64_t first_tail; /* where to start, until the position has a record */
    int64_t safe_tail;  /* one that stopped short of a damaged record, or 0 */
    tail_search search;
} bookmark;

typedef enum verdict {
    CAUGHT_UP,
    OTHER_TAIL, /* ask for `search.tail` */
    DOUBTFUL,   /* a rotation or a removal can spoil one answer, so start again */
    MOVED,      /* the position is now known by other records, so probe again */
    LOST,       /* the same, but lines may be missing */
    UNREADABLE  /* no answer is known to reach the end of the log */
} verdict;

/* A tail that holds the position, unless the log has grown by much. */
int64_t bookmark_tail(const bookmark *b);

/* Takes a probe's answer, and chooses `search.tail`. Snapshots will be asked for with `since`. */
void bookmark_probed(bookmark *b, const read_result *probe, int64_t since);

/* Takes the whole answer for `search.tail`. */
verdict bookmark_judge(bookmark *b, const read_result *snapshot);

/* The position has moved on, so a tail that was too short may now hold it. */
void bookmark_forget_misses(bookmark *b);

#endif
