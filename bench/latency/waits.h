/* The waits in one run: those of quiet messages, of other requests and of a repeating timer. Each
 * is timed from when it was due, so a stall counts for every probe and tick that it swallowed. */
#ifndef LATENCY_WAITS_H
#define LATENCY_WAITS_H

#include "feeder.h"
#include "result.h"

/* Takes the schedule from the feeder, and gives these connections room to note their probes. */
void waits_open(const feeder *f, connection *quiet, connection *requests);

/* Call this whenever the timer fires. Returns the time since it last did. */
uint64_t waits_tick(void);

/* Whether everything that was due before the feeder's end has been served. For any thread. */
bool waits_over(void);

/* What was still waiting when the run was closed counts at its age then. */
void waits_record(result *r, uint64_t closed);

#endif
