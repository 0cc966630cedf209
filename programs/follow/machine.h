/* All the decisions about one container on the command line. It keeps one promise:
 *
 *     Each requested line is shown once, unaltered. If any may be missing, it says so.
 *
 * It does no I/O and reads no clock. Answers, events and timeouts go in; requests and lines come
 * out through the host's functions. It rests on four rules:
 *
 *   - Only a *snapshot*, which is a read with follow=0, is trusted to reach the end of a log. So
 *     every run ends with one.
 *   - A *live* answer, with follow=1, is opened before a snapshot and read after it. So it holds
 *     the place where the snapshot ended, however fast the log grows.
 *   - podman's live answer can lose or tear a record, so it only tells when to take a snapshot.
 *     If podman will remove the container, it is read all the same, and that is reported.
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
 *   FOLLOWING     the live answer                  WAITING; or PROBING, at a suspect record
 *   WAITING       an event or a timeout            INSPECTING or LOOKING_UP
 *   REMOVING      the event of the removal         LOOKING_UP for a name, DONE for an ID
 *   DONE
 *
 * Any request may find the container gone, which leads to REMOVING, or may fail, which leads to
 * WAITING. Without `reattach` both lead to DONE, and so does the end of the first run. */
#ifndef FOLLOW_MACHINE_H
#define FOLLOW_MACHINE_H

#include "history.h"
#include "stamp_check.h"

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
    bool unstamped; /* the records are wanted with no timestamps */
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
    bool first_run;   /* no run has ended yet */
    bool tty;
    bool podman;
    bool journald;
    bool auto_remove; /* the daemon removes it when it exits */
} inspection;

typedef enum subscription {
    EVENTS_BROKEN, /* or not yet open */
    EVENTS_FLOWING,
    EVENTS_REFUSED
} subscription;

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
    int64_t tail; /* that was asked for */
    bool ended;
    answer_end end;
} answer;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): its fields are grouped by topic */
typedef struct machine {
    machine_settings settings; /* set these, and zero the rest */

    /* The host may read these. */
    machine_state state;
    bool failed;             /* it has reported that lines are, or may be, missing */
    char id[LONGEST_ID + 1]; /* of the last container found; empty until there is one */

    /* Which container is followed. */
    history history;
    instance *current;   /* null while there is none */
    bool by_name;        /* so another container can take its place */
    bool has_name;       /* at the last inspection */
    inspection latest;   /* the last inspection, without its strings */
    const char *removal; /* how the daemon said that it is gone */

    /* When to ask again. */
    subscription events;
    bool news;         /* an event has come since the last inspection was asked for */
    uint64_t backoff;  /* the next wait, in ms; 0 after progress */
    int server_errors; /* answers of 500 since then */
    bool in_outage;    /* it has been reported */

    /* The reading of its log. */
    answer answers[CHANNELS];
    bool live_is_open; /* and was before the snapshot was asked for */
    bool heard;        /* bytes have come since the timer was set */
    stamp_check check;
    reader reader;
} machine;

/* The outputs, which the host defines. host_show() gets the machine too. None of them may call the
 * machine. */
void host_inspect(machine *m, const char *id_or_name); /* on QUERY */
void host_get_log(machine *m, channel c, const log_request *request);
void host_cancel(machine *m, channel c);                /* if it has a request */
void host_set_timer(machine *m, uint64_t milliseconds); /* replaces any earlier setting */
void host_show(void *m, const unmux_line *line);
void host_report(machine *m, const char *heading, const char *lines);

/* With `reattach`, it then waits for the first call of machine_subscription(). */
void machine_start(machine *m);

/* The inputs. After each, serve the machine soon. A fault's text must last until its channel's next
 * request. machine_ended() is for a log, or for an inspection that has failed. */
void machine_inspected(machine *m, const inspection *i);
void machine_ended(machine *m, channel c, answer_end end);
void machine_timeout(machine *m);

/* The rest of the inputs call no host function but host_set_timer(), so they are safe inside an
 * HTTP library's callbacks. This one is for the head of a log, with status 200. */
void machine_opened(machine *m, channel c);

/* Takes from 1 to LONGEST_FEED bytes of a log, all or none. After false, offer them again when
 * machine_wants() that channel. */
bool machine_feed(machine *m, channel c, unmux_input bytes);
bool machine_wants(const machine *m, channel c);

/* Give it every event about its name, or about an ID that is `id` or starts with its name. */
void machine_event(machine *m, const event *e);
void machine_subscription(machine *m, subscription events);

/* Shows lines within the budget. Returns true if there are more. */
bool machine_serve(machine *m, unmux_budget *budget);

/* Whether it is done, or only waits for its name to come back. */
bool machine_is_idle(const machine *m);

#endif
