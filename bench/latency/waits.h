/* The waits in one run: those of quiet messages, of other requests, of a sample of the busy lines
 * and of a repeating timer. Each is timed from when it was due, so a stall counts for everything
 * that it swallowed. */
#ifndef LATENCY_WAITS_H
#define LATENCY_WAITS_H

#include "connection.h"
#include "feeder.h"

enum {
    SLICES = 20 /* a run's timeline has so many parts */
};

/* The receiving ends of the feeder's sockets. */
typedef struct receivers {
    connection quiet[QUIET_CONNECTIONS];
    connection requests;
    connection *busy;
    size_t busy_count;
} receivers;

/* Marks the places to time, by the feeder's schedule, which may then be moved as a whole. */
void waits_open(const feeder *f, receivers *r);

/* Sockets that are kept full have no schedule, so this times a line that is printed now, behind
 * all that they hold. The feeder's thread calls it at the start of each slice. */
void waits_mark_full_sockets(size_t slice);

/* Call this whenever the timer fires. Returns the time since it last did. */
uint64_t waits_tick(void);

/* Whether everything that was due before the feeder's end has been served. For any thread. */
bool waits_over(void);

/* Prints when each wait began and ended, in nanoseconds after the feeder's start, and the bytes of
 * load that were due up to its end. What was still waiting when the run closed ends then. */
void waits_print(uint64_t closed);

#endif
