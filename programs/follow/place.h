/* How far a log has been read, so that a new request can go on from the very next byte.
 *
 * A daemon starts a log at a time or at a number of records from its end. A time is no position,
 * and to find one the daemon reads the whole log. But a log's bytes are the same in every answer.
 * So the place is the bytes read since a recent timestamp first came. A resume asks for a short
 * tail, skips to the end of those bytes, and asks for a longer tail if they are not there. */
#ifndef FOLLOW_PLACE_H
#define FOLLOW_PLACE_H

#include "record.h"
#include "unmux_lines.h"

enum {
    ALL_LINES = -1
};

/* Where a request starts: of the last `tail` records, those stamped `since` or later. */
typedef struct log_range {
    int64_t tail, since;
} log_range;

/* The bytes since a record's timestamp. Zeroed, there is none. */
typedef struct mark {
    int64_t time;
    uint64_t size, hash;
    uint64_t key; /* the hash at the end of that record, or 0 until then */
} mark;

typedef enum search {
    FOUND,     /* what comes is new */
    SKIPPING,  /* to the end of the mark */
    PEEKING,   /* there is no mark, so the answer has only to start before `from` */
    TOO_SHORT, /* the tail starts too late */
    TOO_LONG   /* the tail reaches a part of the log that the daemon cannot read */
} search;

/* Zero it, and set `wanted`. */
typedef struct place {
    log_range wanted;
    /* From the last two records that were later than all before them. The older is looked for:
     * records may be alike, but with a change of time in them the bytes fit in only one place. */
    mark older, newer;
    int64_t asked_at, from; /* when the first request was made; the earliest line to show */
    bool settled;           /* the wanted tail has come, even if it was empty */

    int64_t tail, too_short, too_long; /* of the search under way, or 0 */

    search search; /* the rest is of one answer */
    record_scanner scanner;
    mark candidate;
    int64_t lines;
} place;

/* Whether the next request will go on from the last byte. Otherwise it starts between records. */
bool place_is_marked(const place *p);

/* Call for each request, and ask for what it returns. */
log_range place_resume(place *p, unmux_mode mode);

/* Removes from the start of the bytes what has been read before. Once `search` is TOO_SHORT or
 * TOO_LONG, abandon the answer. */
void place_skip(place *p, unmux_input *bytes);

/* Moves past what place_skip() has left. Returns whether a record of the log ended in it. */
bool place_advance(place *p, unmux_input bytes);

/* After an answer that did not reach the place, chooses the next tail. Returns false if the log no
 * longer has the place: the next request then starts as soon after it as can be read. */
bool place_search_on(place *p);

/* Whether a line is from before those that were wanted. */
bool place_hides(const place *p, const unmux_line *line);

#endif
