/* The clients of one log, who all get the same server-sent events. The log goes at the pace of its
 * slowest client, and a client that stops reading is dropped. */
#ifndef GATEWAY_AUDIENCE_H
#define GATEWAY_AUDIENCE_H

#include <event2/event.h>
#include <event2/http.h>

#include "unmux_lines.h"

typedef void audience_callback(void *context);

/* on_room() is called when a refused line is worth offering again, and on_empty() when the last
 * client has left or been dropped. Both are called from the loop, never by the functions below. */
struct audience *audience_new(struct event_base *base, const char *name, audience_callback *on_room,
                              audience_callback *on_empty, void *context);

/* Answers the request with a `start` event, and then with every line that is published. */
void audience_join(struct audience *audience, struct evhttp_request *request);

/* A line sink, whose context is the audience. It takes the line for all clients or for none. */
bool audience_publish(void *context, const unmux_line *line);

/* Sends a last event, and ends every client's response. */
void audience_dismiss(struct audience *audience, const char *event, const char *text);

bool audience_is_empty(const struct audience *audience);

/* The number of clients in all audiences. */
size_t audience_total(void);

#endif
