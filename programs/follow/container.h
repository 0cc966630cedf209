/* One container on the command line: its state machine, joined to requests, a timer and the output.
 */
#ifndef FOLLOW_CONTAINER_H
#define FOLLOW_CONTAINER_H

#include "machine.h"
#include "options.h"
#include "request.h"
#include "unmux_queue.h"

typedef struct container {
    machine machine; /* first, so that it leads to its container */

    /* Called after every input to the machine, perhaps inside one of libcurl's callbacks. */
    void (*wake)(struct container *c);
    unmux_node node;
    bool idle; /* these two are as it was last counted */
    bool done;
    struct listener *listener; /* belongs to listeners.c */

    char *name;  /* with no control characters */
    char *label; /* of its lines */
    bool timestamps;
    request requests[CHANNELS];
    alarm_timer timer;
} container;

container *container_open(const options *o, const char *name, void (*wake)(container *c));

/* Shows lines within the budget. Returns true if there are more. */
bool container_serve(container *c, unmux_budget *budget);

#endif
