/* Memory that lasts for one run, and is cheap enough to take anew in each. */
#ifndef FUZZ_BUFFERS_H
#define FUZZ_BUFFERS_H

#include <stddef.h>

/* Uninitialised memory, aligned for an array that fills it. Touching the byte after it is caught in
 * every build, and the byte before it under ASan. It lasts until the next fuzz_parse(). */
void *fuzz_alloc(size_t size);

/* The same, but cheaper, for what the kernel never writes: it may hold what the last run left. */
void *fuzz_scratch(size_t size);

/* Ends a buffer early, so that a sanitizer catches any later use. */
void fuzz_free(void *buffer, size_t size);

/* Ends every buffer. fuzz_parse() calls it. */
void fuzz_free_all(void);

#endif
