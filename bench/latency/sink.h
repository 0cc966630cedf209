/* The one sink: checks every byte against the traffic, then spends a set time on each frame. TTY
 * output has no frames, so there it spends that time on each line. */
#ifndef LATENCY_SINK_H
#define LATENCY_SINK_H

#include "unmux_drain.h"

/* Call once, before sink_steps(), which says how much work takes a given time. */
void sink_calibrate(void);
uint64_t sink_steps(uint64_t nanoseconds);

/* The context is a connection. It exits on a wrong byte or boundary. */
unmux_sink sink;

#endif
