/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors
 *
 * A log's timestamps as numbers. Needs unmux.h.
 */
#ifndef UNMUX_TIME_H
#define UNMUX_TIME_H

#include "unmux.h"

#ifdef UNMUX_PREFIX
#define unmux_parse_time UNMUX_SYMBOL_(unmux_parse_time)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Reads an RFC 3339 timestamp as daemons write it: `2026-01-02T03:04:05`, perhaps a point and one
 * to nine digits, then `Z` or an offset such as `-07:00`. The text must end there or go on with a
 * space, so a line's prefix can be passed as it is.
 *
 * Sets the nanoseconds since 1970 in UTC. Returns false, and sets nothing, for any other text, a
 * date or time that does not exist, a leap second, or a time that 64 bits cannot hold (they reach
 * from 1677 to 2262). `text` may be null when `size` is 0. Constant time. */
bool unmux_parse_time(const uint8_t *text, size_t size, int64_t *nanoseconds);

#ifdef __cplusplus
}
#endif

#endif
