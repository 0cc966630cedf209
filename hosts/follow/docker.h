/* The two requests to the daemon. */
#ifndef FOLLOW_DOCKER_H
#define FOLLOW_DOCKER_H

#include "container.h"

/* `wake` is called with the container when its log begins, has more, or has an outcome. */
void docker_open(container *c, void (*wake)(void *context));

/* Starts an attempt: asks whether there is a TTY, sets the decoder's mode, and follows the log. */
void docker_follow(container *c);

/* The log of the container that is its context. */
unmux_read docker_read;

#endif
