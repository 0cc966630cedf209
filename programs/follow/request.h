/* An HTTP request to the daemon, which can be used again for another. */
#ifndef FOLLOW_REQUEST_H
#define FOLLOW_REQUEST_H

#include <stdio.h>
#include <sys/queue.h>

#include "alarm.h"
#include "endpoint.h"
#include "http.h"
#include "unmux.h"

#define TOO_FEW_FILES "the limit of %d open files is too low (see ulimit -Hn)"

typedef struct request {
    transfer transfer; /* first, so that it leads to its request */

    /* Set these before request_open(). Only on_done() may start or stop a request. */
    const endpoint *daemon;
    void *owner;
    void (*on_open)(struct request *r); /* a stream's head has come, with status 200 */
    /* After false, the daemon waits until http_resume(), and the same bytes come again. */
    bool (*on_bytes)(struct request *r, unmux_input bytes);
    void (*on_done)(struct request *r);

    /* Read these from the head on, until the next start. */
    bool is_stream;
    long status;  /* 0 until the whole head has come */
    int64_t date; /* the end of the second in its Date header, in nanoseconds, or INT64_MAX */
    bool podman;  /* it answered */

    /* And these from on_done(). */
    char *fault;    /* null if a whole answer came with status 200 */
    bool permanent; /* it would fail again */
    char *body;     /* unless it was streamed */
    size_t body_size;

    char *path; /* private from here on */
    enum {
        UNCOUNTED,
        QUEUED,
        ADMITTED
    } admission;
    TAILQ_ENTRY(request) link;
    int ticks; /* since it was admitted */
    alarm_timer deadline;
    alarm_timer redial;
    FILE *gathering; /* of the body; open while the request is under way */
    bool pinging;    /* it asks for the API's version first */
    bool too_long;
    char curl_error[CURL_ERROR_SIZE];
} request;

void request_open(request *r);

/* GETs a path, which it frees. A stream's body goes to on_bytes() if its status is 200, and may
 * take as long as it likes, even to begin. Any other request has a deadline, and waits behind
 * streams. */
void request_start(request *r, char *path, bool is_stream);

/* Abandons a request that is under way, with no call to on_done(). */
void request_stop(request *r);

#endif
