/* The two requests about a container. */
#ifndef FOLLOW_DOCKER_H
#define FOLLOW_DOCKER_H

#include "container.h"

void docker_open(container *c);

/* Starts an attempt: asks how the log is to be read, sets up the connection for that, and feeds it.
 * The container is woken when its log begins, has more, or has an outcome. */
void docker_follow(container *c);

#endif
