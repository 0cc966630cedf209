/* One container. docker.c asks for its log and feeds it in, main.c pumps it, show.c prints its
 * lines, and ending.c decides what follows when it ends. */
#ifndef FOLLOW_CONTAINER_H
#define FOLLOW_CONTAINER_H

#include "options.h"
#include "request.h"
#include "unmux_pump.h"
#include "unmux_queue.h"

enum {
    LONGEST_LINE = 1 << 18,
    LONGEST_MESSAGE = 1 << 12,
    NEVER = 1 /* the run of a container that has had none */
};

/* Of an attempt, which is a request about the container and then one for its log. */
typedef enum outcome {
    INSPECTING,
    SEEKING, /* which is to inspect whatever has the name now */
    FOLLOWING,
    COMPLETE,
    ASTRAY,     /* the answer did not reach the place, so another tail must be tried */
    LOST,       /* a later attempt may work */
    PLACE_LOST, /* no tail reaches the place */
    ABSENT,     /* there is no such container, or it is being removed */
    REFUSED
} outcome;

typedef struct container {
    const options *options;
    const char *name;
    char *label, *report_label;
    void (*wake)(void *context), (*attach)(void *context);

    unmux_node node;
    unmux_connection connection;
    alarm_timer timer; /* for a silence during an attempt, and then for the next attempt */
    bool silent;

    char *id; /* null until the daemon has given it */
    outcome outcome;
    char *fault; /* the reason for an outcome from LOST on */

    /* For --reattach. A run is known by when it started. */
    place place;
    int64_t run;        /* 0 until the container has been found */
    bool resuming;      /* the log has been read before, and this answer has yet to begin */
    int64_t resumed_at; /* when it began, or 0. What was logged by then may span a restart */
    bool stopped;       /* `run` was over before this attempt */
    int64_t shown_run;  /* one that has been read to its end */
    bool unread;        /* it has started, and its log has never been opened */
    bool succeeded;     /* another has started with its name, and has yet to be found */
    bool by_name;       /* not by ID, so another container can take its place */
    enum {
        PRESENT,
        AWAITED, /* it is gone, and its name may come back */
        OVER
    } presence;
    bool waiting;     /* for the next attempt */
    bool stirred;     /* the daemon has had news of it since this attempt began */
    uint64_t backoff; /* the last wait in ms, or 0 if the log has gone well since */
    int log_errors;   /* answers of 500 in a row */
    bool lost;        /* a failure has been reported, and not yet made good */

    size_t message_size; /* of a daemon error so far */
    request request;
    char message[LONGEST_MESSAGE];
    uint8_t buffer[2 * CURL_MAX_WRITE_SIZE], out_line[LONGEST_LINE], err_line[LONGEST_LINE];
} container;

/* With --reattach, an attempt that ends so leaves the connection open for the next to go on. */
static inline bool is_interrupted(const container *c)
{
    return c->options->reattach && (c->outcome == ASTRAY || c->outcome == LOST);
}

/* `docker inspect` prints names with a slash. */
static inline const char *bare_name(const char *name)
{
    return name + (name[0] == '/');
}

#endif
