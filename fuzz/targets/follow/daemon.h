/* A model of dockerd or podman: the containers that have one name in turn, and their logs. */
#ifndef FOLLOW_MODEL_DAEMON_H
#define FOLLOW_MODEL_DAEMON_H

#include "programs/follow/machine.h"

#define MODEL_NAME "web"

enum {
    MOST_CONTAINERS = 12,
    MOST_RECORDS = 600, /* in each log */
    MOST_EVENTS = 2048,
    LONGEST_WIRE = FRAGMENT + 128
};

typedef enum text_kind {
    WHOLE_LINE,
    TWIN,       /* the last record again, with the same time */
    WITH_STAMP, /* a line that holds a timestamp of its own */
    PART,       /* podman stores it at once, and dockerd when the run ends */
    LONG_PART,  /* of a long line */
    DAMAGE      /* no reader gets past it */
} text_kind;

typedef struct model_record {
    text_kind kind;
    int number; /* its index, or for a twin that of the original */
    int run;
    unmux_stream stream;
    int64_t time;
    bool continues; /* the line of its stream's last record */
} model_record;

typedef struct model_container {
    char id[8];
    bool named;
    bool running;
    bool removed;
    int runs;
    int named_runs; /* those that began before it lost the name */
    int64_t started;
    int64_t finished;
    int oldest; /* the records before it have been rotated away */
    int size;
    int open_line[2]; /* for stdout and stderr, the last record if it has no newline, or -1 */
    model_record log[MOST_RECORDS];
} model_container;

typedef struct model_event {
    event event;
    int container;
    int run;
} model_event;

typedef struct model_daemon {
    bool podman;
    bool tty;
    bool hides_errors; /* as from Docker 27.4, a damaged log just ends */
    bool since_seeks; /* as from Docker 23, `since` finds the first record and hides no later one */
    bool refuses_libpod;

    int64_t clock;
    int stamps_in_text;
    int count;
    model_container containers[MOST_CONTAINERS];
    int event_count;
    model_event events[MOST_EVENTS];
} model_daemon;

/* The answer to a request for a log. */
typedef struct model_answer {
    log_request request;
    const model_container *container;
    int run;        /* that it follows, or 0 */
    int next;       /* record */
    int tail_end;   /* the size of the log when it was asked for */
    int dropped;    /* records after the tail that podman leaves out */
    int sent;       /* records */
    int limit;      /* after so many, dockerd ends it, and podman sends only a few of the rest */
    bool matched;   /* `since` has let a record through */
    bool in_window; /* a record between `since` and `until` has been sent */
    bool finished;  /* nothing follows the bytes in `wire` */
    unmux_input unsent;
    uint8_t wire[LONGEST_WIRE];
} model_answer;

/* What users do. Each does nothing where the real daemon would refuse. */
model_container *daemon_create(model_daemon *d);
void daemon_start(model_daemon *d, model_container *c);
void daemon_stop(model_daemon *d, model_container *c);
void daemon_remove(model_daemon *d, model_container *c);
void daemon_rename(model_daemon *d, model_container *c);
void daemon_log(model_daemon *d, model_container *c, text_kind kind, unmux_stream stream);
void daemon_rotate(model_container *c, int kept);

/* What clients ask. These return null if there is no such container. */
model_container *daemon_find(model_daemon *d, const char *id_or_name);
inspection daemon_inspect(const model_daemon *d, const model_container *c);
void daemon_open_log(const model_container *c, model_answer *a);

/* Puts the next record in `unsent`, or sets `finished`. Returns false if it has to wait. */
bool daemon_continue_log(const model_daemon *d, model_answer *a);

/* The record of the same stream that comes before this one, or null. */
const model_record *daemon_record_before(const model_container *c, int index);

/* Writes a record's text, which starts with <CONTAINER.NUMBER>, and returns its size. */
size_t daemon_text(const model_daemon *d, const model_container *c, int index, char *text);

#endif
