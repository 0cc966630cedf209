/* One container, in two halves: docker.c fills its input, and main.c drains it. */
#ifndef FOLLOW_CONTAINER_H
#define FOLLOW_CONTAINER_H

#include <stdio.h>

#include "http.h"
#include "output.h"
#include "unmux_lines.h"
#include "unmux_queue.h"

typedef struct container {
    const char *name;
    unmux_node node;
    unmux_decoder decoder;
    unmux_lines lines;
    unmux_input in;     /* received, and not yet drained */
    bool ended;         /* no more will come */
    char fault[512];    /* why, if it did not end cleanly */
    char message[4096]; /* a daemon error so far; a longer one is cut */
    size_t message_size;

    CURL *transfer;
    bool following, paused;
    FILE *reply; /* gathers a body that is not a log */
    char *reply_text;
    size_t reply_size;

    char label[LONGEST_LABEL];
    uint8_t received[1 << 16], out_line[LONGEST_LINE], err_line[LONGEST_LINE];
} container;

/* `wake` is called when a container has more input, or has ended. */
void docker_open(const char *socket_path, void (*wake)(container *c));

/* Asks whether the container has a TTY, sets the decoder's mode, and then follows the log. */
void docker_follow(container *c);

/* Call when c->in is empty. It may be refilled before this returns. */
void docker_read_on(container *c);
void docker_abandon(container *c);

#endif
