/* Logs from a real daemon. The strategies read its socket themselves, as they read the feeder's. */
#ifndef LATENCY_DAEMON_H
#define LATENCY_DAEMON_H

/* Asks for the log of the next of the settings' containers, round and round: for all of it, or in a
 * scenario with a warm-up for its new lines. Returns a socket at the start of the body, or exits.
 */
int daemon_follow(void);

#endif
