/* One container. docker.c asks for its log, main.c pumps it, show.c prints its lines, and ending.c
 * decides what follows when it ends. */
#ifndef FOLLOW_CONTAINER_H
#define FOLLOW_CONTAINER_H

#include "options.h"
#include "request.h"
#include "unmux_pump.h"
#include "unmux_queue.h"

enum {
    LONGEST_LINE = 1 << 18,
    LONGEST_MESSAGE = 1 << 12
};

/* Of an attempt, which is a request about the container and then one for its log. */
typedef enum outcome {
    INSPECTING,
    FOLLOWING,
    COMPLETE,
    LOST,   /* a later attempt may work */
    ABSENT, /* there is no such container, or it is being removed */
    REFUSED
} outcome;

typedef struct container {
    const options *options;
    const char *name;
    char *label, *report_label;

    unmux_node node;
    unmux_connection connection;
    alarm_timer timer; /* for a silence during an attempt, and then for the next attempt */
    bool silent;

    char *id; /* the name, escaped for a URL, until the daemon has given the ID */
    outcome outcome;
    bool drained; /* the pump has had every byte, so any further line is an unfinished one */
    char *fault;  /* the reason for an outcome after COMPLETE */

    /* For --reattach. A run is known by when it started. */
    place place;
    int64_t first_run, run; /* 0 until the container has been found */
    bool stopped;           /* `run` was over before this attempt */
    int64_t shown_run;      /* one that has been read to its end */
    uint64_t backoff;       /* the last wait in ms, or 0 if the log has gone well since */
    bool lost;              /* a failure has been reported, and not yet made good */

    size_t message_size; /* of a daemon error so far */
    char message[LONGEST_MESSAGE];
    request request;
    uint8_t buffer[1 << 14], out_line[LONGEST_LINE], err_line[LONGEST_LINE];
} container;

#endif
