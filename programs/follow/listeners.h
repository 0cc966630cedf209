/* Finds the containers that an event is about, in a time that does not depend on their number. */
#ifndef FOLLOW_LISTENERS_H
#define FOLLOW_LISTENERS_H

#include "container.h"

/* Adds a container, or notes that its ID has changed. */
void listeners_update(container *c);

/* Gives the event to each of them once, and wakes it. */
void listeners_notify(const event *e);

#endif
