/* The last few containers that have had one name: how far each was read, and which of the starts
 * that the daemon's events showed are accounted for. Times are by the daemon's clock. */
#ifndef FOLLOW_HISTORY_H
#define FOLLOW_HISTORY_H

#include "bookmark.h"

#define NEVER_STARTED INT64_MIN

enum {
    MOST_INSTANCES = 8,
    LONGEST_ID = 128
};

typedef enum event_action {
    STARTED,
    DIED,
    DESTROYED,
    CHANGED
} event_action;

typedef struct event {
    event_action action;
    const char *id;
    const char *name;
    int64_t time;
} event;

/* What can go on being true, and so is reported once. */
typedef enum loss {
    GAP, /* until the next line is shown */
    MAY_BE_TORN,
    MAY_HOLD_STAMP,
    LOSSES
} loss;

/* Of the log, up to the end of the run that was last inspected. */
typedef enum coverage {
    UNREAD,   /* in part, at least */
    STREAMED, /* a live answer seemed to end with the run */
    VERIFIED  /* it was read after the run was over */
} coverage;

typedef struct instance {
    char id[LONGEST_ID + 1];
    bool libpod_refused;

    bookmark bookmark;
    bool was_asked_for; /* its log */
    int64_t live_tail;  /* for the next live answer, if the last one lacked the position; or 0 */
    bool reported[LOSSES];
    coverage coverage;
    int64_t run;      /* when the run that was last inspected began */
    int64_t finished; /* and when it ended, or 0 */
    bool removed;     /* it is no longer followed, as the daemon has said that it is gone */

    /* From the events. */
    bool had_name;  /* the one that is followed */
    bool destroyed; /* that event comes after all its others */
    enum {
        NO_START,
        NEW_START, /* it came after the last inspection was asked for */
        OLD_START  /* it came before, so that inspection accounts for it */
    } start;
    int64_t started;
    int64_t changed;        /* when it last started or exited */
    int64_t changed_before; /* the same, as it was before the last start */
} instance;

/* Zeroed, it is empty. */
typedef struct history {
    instance instances[MOST_INSTANCES];
    size_t next;     /* the one to replace */
    bool overflowed; /* one with an unread start was replaced */
} history;

/* Finds a container, or adds it in place of an old one other than `kept`. */
instance *history_find(history *h, const char *id, const instance *kept);

/* `has_name` says that the event gives the name that is followed. */
void history_note_event(history *h, const event *e, bool has_name, const instance *kept);

/* Call when an inspection is asked for. */
void history_age_starts(history *h);

/* Call on learning who has the name: `holder`, or null. Returns whether another container had
 * started under that name and was not read, and forgets that start. */
bool history_take_missed(history *h, const instance *holder);

/* Whether a start under the name is neither read nor reported. */
bool history_has_starts(const history *h);

/* Whether the events show a start after that of `run`. */
bool instance_has_later_run(const instance *i);

#endif
