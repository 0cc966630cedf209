/* HTTP requests on a unix socket, one after another, with a deadline for each answer. */
#ifndef FOLLOW_REQUEST_H
#define FOLLOW_REQUEST_H

#include <stdio.h>

#include "alarm.h"
#include "http.h"
#include "unmux.h"

typedef struct request {
    /* Set these before request_open(). */
    const char *socket_path;
    void *owner;
    void (*on_stream)(void *owner); /* a stream has begun, or has more */
    void (*on_done)(void *owner);

    /* Read these from on_done() until the next start. */
    long status;
    char *fault; /* null unless the connection failed */
    char *reply; /* a body that was not streamed */
    size_t reply_size;

    CURL *transfer; /* private from here on */
    alarm_timer deadline, redial;
    FILE *gathering; /* open while a request is under way */
    bool wants_stream, streaming, paused;
    char curl_error[CURL_ERROR_SIZE];
    unmux_input unread;
    uint8_t inbox[1 << 16];
} request;

void request_open(request *r);

/* GETs a URL. With `stream`, a body whose status is 200 goes to request_read(), and may be quiet
 * for as long as it likes. */
void request_start(request *r, const char *url, bool stream);

/* Takes up to `size` bytes of the stream, and returns how many. The daemon waits while they are not
 * taken, and some may be left after on_done(). */
size_t request_read(request *r, uint8_t *buffer, size_t size);

/* Abandons a request that is under way, with no call to on_done(). */
void request_stop(request *r);

#endif
