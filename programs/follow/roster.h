/* For --reattach: passes the daemon's news to the containers, and stops the loop when none is left
 * to wait for. */
#ifndef FOLLOW_ROSTER_H
#define FOLLOW_ROSTER_H

#include "container.h"

/* The list ends in a null. */
void roster_open(container **containers, const endpoint *daemon);

/* The container is gone, or is given up. If it is the last, an awaited name gets a few seconds to
 * come back. */
void roster_leave(container *c, bool awaited);

#endif
