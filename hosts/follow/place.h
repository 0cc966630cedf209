/* How far a log has been shown, so that following it again loses and repeats nothing.
 *
 * The daemon can only start a log at a time, and a time is not a position: lines share timestamps,
 * a long line keeps its first one while the other stream goes on, and clocks are set back. But the
 * order of a log is fixed. So a new request starts early, and each stream is skipped up to the last
 * line that was shown of it. */
#ifndef FOLLOW_PLACE_H
#define FOLLOW_PLACE_H

#include "unmux_lines.h"

enum {
    ALL_LINES = -1
};

/* Where a request starts: of the last `tail` lines, those stamped `since` or later. */
typedef struct log_range {
    int64_t tail, since;
} log_range;

/* A position in one stream. Zeroed, it is before the first line. */
typedef struct mark {
    int64_t time;        /* of a line */
    uint64_t ordinal;    /* of that line, from 1, among its neighbours with the same time */
    uint64_t size, hash; /* of its text up to here */
    bool whole;          /* its newline has passed */
} mark;

typedef struct stream_place {
    mark shown, received;
    int64_t newest;     /* the latest time shown */
    int64_t unfinished; /* the time of a line that lacks its end, or 0 */
    bool behind;        /* `received` has yet to reach `shown` */
} stream_place;

/* Zero it, and set `wanted`. */
typedef struct place {
    log_range wanted;
    stream_place streams[2];
    int64_t last;      /* the time of the last line shown */
    int64_t tailed_at; /* when the tail was asked for */
    bool tail_taken;
} place;

/* Call for each request, and ask for what it returns. */
log_range place_resume(place *p);

/* Moves past a line, or part of one, and removes from it what has been shown before. Returns false
 * if that is all of it. */
bool place_advance(place *p, unmux_line *line);

/* For the start of a line that a lost connection cut short, and that is not shown: the next request
 * brings it again. */
void place_put_back(place *p, const unmux_line *line);

/* The log has ended or gone quiet, so the tail has been taken even if it was empty. */
void place_settle(place *p);

#endif
