/* Memory that lasts for one run, and is cheap enough to take anew in each. */
#ifndef FUZZ_BUFFERS_H
#define FUZZ_BUFFERS_H

#include <stddef.h>
#include <stdint.h>

/* The most that a buffer is enlarged by: 4 GiB, where the address space has room. */
#define FUZZ_VAST ((size_t)(SIZE_MAX > UINT32_MAX ? UINT64_C(1) << 32 : 1 << 24))

/* Uninitialised memory, aligned for an array that fills it. Touching the byte after it is caught in
 * every build, and the byte before it under ASan. It lasts until the next fuzz_parse(). */
void *fuzz_alloc(size_t size);

/* The same, but cheaper, for what the kernel never writes: it may hold what the last run left. */
void *fuzz_scratch(size_t size);

/* Like fuzz_alloc(size + age), but only the pages that are touched cost anything, so the age can be
 * up to FUZZ_VAST. With an age, only the byte after it is guarded. */
void *fuzz_alloc_enlarged(size_t size, size_t age);

/* Ends a buffer early, so that a sanitizer catches any later use. */
void fuzz_free(void *buffer, size_t size);

/* Ends every buffer. fuzz_parse() calls it. */
void fuzz_free_all(void);

/* A host's read buffer, which holds one read at a time. */
typedef struct fuzz_window {
    size_t slot;
} fuzz_window;

fuzz_window fuzz_open_window(size_t capacity);

/* Replaces the window's bytes with a copy of these, and returns the copy. Under ASan the bytes on
 * both sides of it are unreadable. Other builds guard one side, which depends on the size. */
const uint8_t *fuzz_show(fuzz_window window, const uint8_t *data, size_t size);

#endif
