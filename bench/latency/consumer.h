/* The output that all logs share: a slow reader behind the sink, with a real queue in memory. */
#ifndef LATENCY_CONSUMER_H
#define LATENCY_CONSUMER_H

#include "unmux.h"

void consumer_open(void);

/* Always, if the settings ask for no consumer. */
bool consumer_has_room(void);

/* Queues a piece, or pushes back by returning false. */
bool consumer_take(const unmux_piece *piece);

/* Frees what the consumer has read in this much time. */
void consumer_advance(uint64_t elapsed_ns);

#endif
