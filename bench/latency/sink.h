/* The one sink: checks every byte against the script, then spends a set time on each frame. */
#ifndef LATENCY_SINK_H
#define LATENCY_SINK_H

#include "unmux_drain.h"

/* Call once, to find how much work takes settings.sink_ns. */
void sink_calibrate(void);

/* The context is a connection. It exits on a wrong byte or boundary. */
unmux_sink sink;

#endif
