/* The clients of one log, who all get the same server-sent events. The log goes at the pace of its
 * slowest client, and a client that stops reading is dropped. */
#ifndef GATEWAY_AUDIENCE_H
#define GATEWAY_AUDIENCE_H

#include <event2/event.h>
#include <event2/http.h>
#include <sys/queue.h>

#include "unmux_lines.h"

struct audience {
    /* Set these before audience_init(). on_change() is called when a refused line may fit, and when
     * the last client has left. It is called from the loop, never by the functions below. */
    const char *name;
    void (*on_change)(void *context);
    void *context;

    LIST_HEAD(, client) clients;
    uint64_t lines;         /* published since the first client joined */
    struct evbuffer *batch; /* the events of this turn */
    struct evbuffer *chunk; /* one client's copy of them */
    struct event *flush;
    bool refused; /* a line is waiting for room */
};

/* The number of clients in all audiences. */
extern size_t audience_total;

void audience_init(struct audience *audience, struct event_base *base);

/* Answers the request with a `start` event, and then with every line that is published. */
void audience_join(struct audience *audience, struct evhttp_request *request);

/* A line sink, whose context is the audience. It takes the line for all clients or for none. */
bool audience_publish(void *context, const unmux_line *line);

/* Sends a last event, and ends every client's response. */
void audience_dismiss(struct audience *audience, const char *event, const char *text);

#endif
