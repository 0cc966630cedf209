/* One container's log. The gateway follows it, with one request to the daemon at a time, for as
 * long as it has clients. */
#ifndef GATEWAY_LOG_H
#define GATEWAY_LOG_H

#include <event2/http.h>

#include "unmux_drain.h"

/* The name is not copied. */
struct log *log_new(struct event_base *base, const char *name);

/* The handler for a client's request. Its context is the log. */
void log_subscribe(struct evhttp_request *request, void *context);

/* The queue's serve function. */
unmux_status log_serve(void *context, unmux_budget *budget);

#endif
