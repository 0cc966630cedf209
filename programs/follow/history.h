/* The last few containers that have had one name: how far each was read, and which of the starts
 * that the daemon's events showed are accounted for. Times are by the daemon's clock. */
#ifndef FOLLOW_HISTORY_H
#define FOLLOW_HISTORY_H

#include "position.h"

#define NEVER_STARTED INT64_MIN

enum {
    MOST_INSTANCES = 8
};

/* Of the log, up to the end of the run that was last inspected. */
typedef enum coverage {
    UNREAD,   /* in part, at least */
    STREAMED, /* a live answer seemed to end with the run */
    VERIFIED  /* it was read after the run was over */
} coverage;

typedef struct instance {
    uint64_t key; /* the hash of its ID */
    position position;
    int64_t first_tail; /* where to start, until the position has a record */
    int64_t safe_tail;  /* one that stopped short of a damaged record, or 0 */
    int64_t run;        /* when the run that was last inspected began */
    int64_t finished;   /* and when it ended, or 0 */
    coverage coverage;
    bool removed;   /* it is no longer followed, as the daemon has said that it is gone */
    bool destroyed; /* the event of its removal has come, so all its other events have */
    bool had_name;  /* an event gave it the name that is followed */

    enum {
        NO_START,
        NEW_START, /* the event came after the last inspection was asked for */
        OLD_START  /* the event came before, so that inspection accounts for it */
    } start;
    int64_t started;        /* the time of the last start event */
    int64_t died;           /* and of the last event of an exit */
    int64_t started_before; /* those two, as they were before the last start */
    int64_t died_before;
} instance;

/* Zeroed, it is empty. */
typedef struct history {
    instance instances[MOST_INSTANCES];
    size_t next;     /* the one to replace */
    bool overflowed; /* one with an unread start was replaced */
} history;

/* Finds a container, or adds it in place of an old one other than `kept`. */
instance *history_find(history *h, const char *id, const instance *kept);

/* Call when an inspection is asked for. */
void history_age_starts(history *h);

/* Call on learning who has the name: `holder`, or null. Returns whether another container had
 * started under that name and was not read, and forgets that start. */
bool history_take_missed(history *h, const instance *holder);

/* Whether a start under the name is neither read nor reported. */
bool history_has_starts(const history *h);

void instance_note_start(instance *i, int64_t time);

/* Whether the events show a start after that of `run`. */
bool instance_has_later_run(const instance *i);

#endif
