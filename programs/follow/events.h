/* The daemon's news of containers that are made, started, stopped, renamed and removed. */
#ifndef FOLLOW_EVENTS_H
#define FOLLOW_EVENTS_H

#include "endpoint.h"
#include "machine.h"

/* Subscribes, and does so again whenever the connection is lost. Events go to listeners_notify().
 * `on_state` is called once the first try has an outcome, and then at each change. It may not start
 * or stop a request. */
void events_open(const endpoint *daemon, void (*on_state)(subscription state));

#endif
