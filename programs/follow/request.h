/* HTTP requests to the daemon, one after another. */
#ifndef FOLLOW_REQUEST_H
#define FOLLOW_REQUEST_H

#include <stdio.h>
#include <sys/queue.h>

#include "alarm.h"
#include "endpoint.h"
#include "http.h"
#include "unmux.h"

typedef struct request {
    transfer transfer; /* first, so that it leads to its request */

    /* Set these before request_open(). */
    const endpoint *daemon;
    void *owner;
    void (*on_done)(void *owner);
    /* Takes a stream's bytes, which are none when it begins, and must not start or stop a request.
     * After false, the daemon waits until http_resume(), and the same bytes come again. */
    bool (*on_stream)(void *owner, unmux_input bytes);

    /* Read these from on_done() until the next start. */
    long status;
    bool podman; /* it answered */
    char *fault; /* null unless the connection failed */
    char *reply; /* a body that was not streamed */
    size_t reply_size;

    char *url; /* private from here on */
    enum {
        UNCOUNTED,
        WAITING,
        ADMITTED
    } admission;
    int ticks; /* since it was admitted */
    TAILQ_ENTRY(request) link;
    alarm_timer deadline, redial;
    FILE *gathering; /* open while a request is under way */
    bool wants_stream, streaming;
    char curl_error[CURL_ERROR_SIZE];
} request;

void request_open(request *r);

/* GETs a path. With `stream`, a body whose status is 200 goes to on_stream(), and may take as long
 * as it likes, even to begin. Any other request has a deadline, and waits behind streams. */
void request_start(request *r, const char *path, bool stream);

/* Abandons a request that is under way, with no call to on_done(). */
void request_stop(request *r);

#endif
