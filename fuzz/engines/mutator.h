/* A frame-aware mutator. Changing single bytes of a stream mostly breaks the next header; this
 * inserts, removes, resizes and divides whole frames, and keeps the lengths right.
 *
 * Each call changes an input in place. An engine strips an input down to its head and body, mutates
 * those, and then adds the extras and perhaps a scale. */
#ifndef FUZZ_MUTATOR_H
#define FUZZ_MUTATOR_H

#include "fuzz/harness/input.h"

enum {
    SMALL_INPUT = 2048 /* the most that an input is let grow to, without its scale */
};

/* Removes any scale and extras, and returns the extras. */
fuzz_extras strip_input(uint8_t *data, size_t *size);

/* The rest return the input's new size. */
size_t mutate_frames(uint8_t *data, size_t size, size_t max_size, uint64_t *random);

/* Replaces the body with a few lines of a log whose prefixes are nearly alike, and sets the head to
 * look for them. Coverage cannot lead an engine there, since one comparison handles every byte of a
 * prefix. It needs room for SMALL_INPUT bytes. */
size_t write_log(uint8_t *data, size_t size, uint64_t *random);

/* Puts back the extras that were stripped, or changed ones, or none. */
size_t add_extras(uint8_t *data, size_t size, size_t max_size, fuzz_extras extras,
                  uint64_t *random);

/* Puts a new scale before a small input. It needs room for SCALE_SIZE + SMALL_INPUT bytes. The
 * stream that it stands for has at most `limit` bytes. */
size_t add_scale(uint8_t *data, size_t size, size_t limit, uint64_t *random);

/* Whether to call write_log() in place of mutating a stream, this time. */
bool log_is_due(uint64_t *random);

/* Whether the next input should get a scale. If so, the time until the next call is charged to it.
 */
bool large_is_due(void);

#endif
