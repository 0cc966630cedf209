/* Where decoded bytes go. */
#ifndef LATENCY_SINK_H
#define LATENCY_SINK_H

#include "unmux_drain.h"

/* The one sink. Its context is a connection. It exits unless every byte and boundary matches the
 * traffic, and then spends a set time on each frame or, in a TTY's output, on each line. */
unmux_sink sink;

/* Call once, before sink_steps(), which says how much work takes a given time. */
void sink_calibrate(void);
uint64_t sink_steps(uint64_t nanoseconds);

/* The consumer is a slow output behind the sink, with a real queue in memory, that all logs share.
 * If the settings ask for none, it always has room. */
void consumer_open(void);
bool consumer_has_room(void);

/* Queues a piece, or pushes back by returning false. */
bool consumer_take(const unmux_piece *piece);

/* Frees what the consumer has read in this much time. */
void consumer_advance(uint64_t elapsed_ns);

#endif
