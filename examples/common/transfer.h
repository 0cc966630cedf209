/* Runs requests on a libevent loop. Each has one socket of its own. For TCP to a host name, or for
 * HTTP/2, keep an event for each socket instead, with curl_multi_assign(). */
#ifndef EXAMPLES_TRANSFER_H
#define EXAMPLES_TRANSFER_H

#include <event2/event.h>

#include "request.h"

struct transfer {
    struct request request;
    void (*on_end)(void *context); /* the transfer is over, and may be stopped or started anew */
    const char *fault;             /* from then on, why it failed, or null if it was whole */
    struct event *socket;          /* null once it is stopped */
};

void transfers_init(struct event_base *base, const char *socket_path);

/* Zero the transfer first, and set on_end() and the request's functions and context. */
void transfer_start(struct transfer *transfer, const char *url);

/* If the transfer is paused, offers the refused bytes to on_body() again, perhaps at once. */
void transfer_resume(struct transfer *transfer);

/* Frees what a transfer holds, whether or not it is over. Not for use in on_body(). */
void transfer_stop(struct transfer *transfer);

#endif
