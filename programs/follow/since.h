/* Times, in nanoseconds since 1970. */
#ifndef FOLLOW_SINCE_H
#define FOLLOW_SINCE_H

#include <stdbool.h>
#include <stdint.h>

#define SECOND INT64_C(1000000000)

int64_t wall_clock(void);

/* Reads what `docker logs --since` reads: a duration before `now`, a date with more or less of a
 * time and perhaps a zone, or seconds since 1970. Anything earlier than 1970 gives 0. */
bool parse_since(const char *text, int64_t now, int64_t *since);

#endif
