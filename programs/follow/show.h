/* What is printed for a container: its lines, and reports about it. */
#ifndef FOLLOW_SHOW_H
#define FOLLOW_SHOW_H

#include "container.h"

void show_open(container *c);

/* The sink of the container that is its context. It pushes back while the output is stalled. */
unmux_line_sink show_line;

/* Prints the text on stderr, with each of its lines labelled. */
void show_report(const container *c, const char *text);

/* Reports as much of a daemon error as has come, if any has. */
void show_message(container *c);

#endif
