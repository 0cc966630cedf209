/* All the decisions about one container on the command line. It keeps one promise:
 *
 *     Each requested line is shown once, unaltered. If any may be missing, it says so.
 *
 * It does no I/O and reads no clock. Answers, events and timeouts go in; requests and lines come
 * out through the host's functions. It rests on four rules:
 *
 *   - Only a *snapshot*, which is a read with follow=0, is trusted to reach the end of a log. So
 *     every run ends with one.
 *   - A *live* answer, with follow=1, is trusted only after the end of a snapshot that was asked
 *     for once it was open. podman drops what is logged between a tail and the live part.
 *   - podman's live answer can lose or tear a record at any time. So it only tells when to take a
 *     snapshot, unless the container is removed and there is none to be had.
 *   - Each start that the events show is either read or reported.
 *
 *   State         Waits for                        Then
 *   INSPECTING    the container's state            running: OPENING, or FOLLOWING if all is new
 *                                                  stopped: PROBING, or WAITING once it is read
 *                                                  renamed, and read: LOOKING_UP
 *   LOOKING_UP    whichever container has the name the same, or WAITING if none has
 *   OPENING       the head of a live answer        PROBING, while that answer is held back
 *   PROBING       the log's last record            CATCHING_UP
 *   CATCHING_UP   a snapshot                       FOLLOWING or WAITING; or another tail
 *   FOLLOWING     the live answer                  WAITING; or, on podman, as for INSPECTING
 *   WAITING       an event or a timeout            INSPECTING or LOOKING_UP
 *   REMOVING      the event of the removal         LOOKING_UP for a name, DONE for an ID
 *   DONE
 *
 * Any request may find the container gone, which leads to REMOVING, or may fail, which leads to
 * WAITING. Without `reattach` both lead to DONE, and so does the end of the first run. */
#ifndef FOLLOW_MACHINE_H
#define FOLLOW_MACHINE_H

#include "history.h"
#include "tail_search.h"

enum {
    LONGEST_ID = 128
};

/* Each has at most one request under way. */
typedef enum channel {
    QUERY, /* an inspection, or a question about a timestamp */
    SNAPSHOT,
    LIVE,
    CHANNELS
} channel;

/* Times are nanoseconds since 1970 by the daemon's clock, and 0 is none. */
typedef struct log_request {
    const char *id;
    int64_t tail;
    int64_t since;
    int64_t until;
    bool follow;
    bool libpod; /* from podman's own endpoint, which frames even a TTY's output */
} log_request;

/* How a request ended. */
typedef struct answer_end {
    long status;       /* HTTP's, or 0 */
    const char *fault; /* null if a whole answer came with status 200 */
    bool permanent;    /* trying again cannot help */
} answer_end;

typedef struct inspection {
    const char *id;
    const char *name;
    int64_t run;      /* when it last started, NEVER_STARTED, or 0 if the daemon did not say */
    int64_t finished; /* when that run ended, or 0 */
    bool running;     /* or paused, or stopping */
    bool steady;      /* running, and neither of those */
    bool tty;
    bool podman;
    bool journald;
    bool auto_remove; /* the daemon removes it when it exits */
} inspection;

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

typedef enum subscription {
    EVENTS_BROKEN, /* or not yet open */
    EVENTS_FLOWING,
    EVENTS_REFUSED
} subscription;

/* None of these may call the machine. */
typedef struct machine_host {
    void (*inspect)(void *context, const char *id_or_name); /* on QUERY */
    void (*get_log)(void *context, channel c, const log_request *request);
    void (*cancel)(void *context, channel c);                /* if it has a request */
    void (*set_timer)(void *context, uint64_t milliseconds); /* replaces any earlier setting */
    void (*show)(void *context, const unmux_line *line);
    void (*report)(void *context, const char *text); /* of one or more lines */
} machine_host;

typedef struct machine_settings {
    const char *name; /* or an ID, or the start of one */
    int64_t tail;
    int64_t since;
    bool reattach;
} machine_settings;

typedef enum machine_state {
    INSPECTING,
    LOOKING_UP,
    OPENING,
    PROBING,
    CATCHING_UP,
    FOLLOWING,
    WAITING,
    REMOVING,
    DONE
} machine_state;

typedef struct answer {
    int64_t tail;   /* that was asked for */
    int64_t opened; /* the daemon's clock when its head came; INT64_MAX if that is unknown */
    bool ended;
    answer_end end;
} answer;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): its fields are grouped by topic */
typedef struct machine {
    /* Set these three, and zero the rest. */
    const machine_host *host;
    void *context;
    machine_settings settings;

    /* The host may read these. */
    machine_state state;
    bool failed;             /* it has reported that lines are, or may be, missing */
    char id[LONGEST_ID + 1]; /* of the last container found; empty until there is one */

    /* Which container is followed. */
    history history;
    instance *current; /* null while there is none */
    bool by_name;      /* so another container can take its place */
    bool has_name;     /* at the last inspection */
    inspection latest; /* the last inspection, without its strings */
    bool libpod_refused;
    const char *removal; /* how the daemon said that it is gone */

    /* When to ask again. */
    subscription events;
    bool news;         /* an event has come since the last inspection was asked for */
    uint64_t backoff;  /* the next wait, in ms; 0 after progress */
    int server_errors; /* answers of 500 since then */
    bool in_outage;    /* it has been reported */
    bool in_gap;       /* missing lines have been reported, and none has been shown since */

    /* The reading of its log. */
    answer answers[CHANNELS];
    tail_search search;
    bool live_is_open; /* and was before the snapshot was asked for */
    int misses;        /* live answers in a row that lacked the position */
    int64_t good_tail; /* of the last snapshot that had it */
    uint64_t waited;   /* for the position in this one, in ms */
    int64_t lull_at;   /* the count of its records when it was last silent */
    bool tail_was_cut; /* the first tail has not come whole */
    enum {
        HEARD,   /* bytes have come since the timer was set */
        TICKING, /* the timer is set, during the search */
        SILENT,  /* it is set, and no bytes have come */
        LULLED   /* and it has already rung once */
    } silence;
    bool checking; /* whether the container is still there, as an untrusted answer has news */
    bool asking;   /* about the timestamp of the reader's record */
    size_t echo_size;
    uint8_t echo[LONGEST_STAMP]; /* the start of the answer to that */
    reader reader;
} machine;

/* With `reattach`, it then waits for the first call of machine_subscription(). */
void machine_start(machine *m);

/* The inputs. After each, serve the machine soon. A fault's text must last until its channel's next
 * request. machine_ended() is for a log, or for an inspection that has failed. */
void machine_inspected(machine *m, const inspection *i);
void machine_ended(machine *m, channel c, answer_end end);
void machine_timeout(machine *m);

/* The rest of the inputs call no host function but set_timer(), so they are safe inside an HTTP
 * library's callbacks. This one is for the head of a log, with status 200. */
void machine_opened(machine *m, channel c, int64_t date);

/* Takes from 1 to LONGEST_FEED bytes of a log, all or none. After false, offer them again when
 * machine_wants() that channel. */
bool machine_feed(machine *m, channel c, unmux_input bytes);
bool machine_wants(const machine *m, channel c);

/* Give it every event about its name, or about an ID that is `id`
 * or starts with its name. Others are harmless. */
void machine_event(machine *m, const event *e);
void machine_subscription(machine *m, subscription events);

/* Shows lines within the budget. Returns true if there are more. */
bool machine_serve(machine *m, unmux_budget *budget);

/* Whether it is done, or only waits for its name to come back. */
bool machine_is_idle(const machine *m);

#endif
