/* Runs requests on a libevent loop. Each has one socket of its own. For TCP to a host name, or for
 * HTTP/2, keep an event for each socket instead, with curl_multi_assign(). */
#ifndef EXAMPLES_TRANSFER_H
#define EXAMPLES_TRANSFER_H

#include <event2/event.h>

#include "request.h"

struct transfer {
    /* Set the request's functions and context, and this. The fault is null after a whole response,
     * and otherwise lasts until the transfer is started again. */
    void (*on_end)(void *context, const char *fault);
    struct request request;

    struct event *socket; /* null unless the transfer is running */
};

void transfers_init(struct event_base *base, const char *socket_path);

void transfer_start(struct transfer *transfer, const char *url);

/* If the transfer is paused, offers the refused bytes to on_body() again, perhaps at once. */
void transfer_resume(struct transfer *transfer);

/* Stops the transfer, if it is running, with no call of on_end(). Not for use in on_body(). */
void transfer_stop(struct transfer *transfer);

#endif
