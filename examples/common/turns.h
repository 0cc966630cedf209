/* Runs unmux's queue on a libevent loop: one turn after each poll, for as long as there is work. */
#ifndef EXAMPLES_TURNS_H
#define EXAMPLES_TURNS_H

#include <event2/event.h>

#include "unmux_queue.h"

void turns_init(struct event_base *base, uint64_t turn_ns, unmux_serve *serve);

/* Has the node served in a coming turn, and never during this call. */
void turns_wake(unmux_node *node);

/* Call this before freeing or reusing a node. */
void turns_remove(unmux_node *node);

#endif
