/* The daemon's news of containers being made, started, renamed and removed. */
#ifndef FOLLOW_EVENTS_H
#define FOLLOW_EVENTS_H

#include "endpoint.h"

typedef struct event {
    const char *id, *name;
    bool started;
} event;

/* `on_event` must not start or stop a request. It gets null at each end of a gap in the news. */
void events_open(const endpoint *daemon, void (*on_event)(const event *e));

/* False while the daemon is away, and for ever if a proxy refuses them. */
bool events_flowing(void);

#endif
