/* A sanitizer's malloc costs more than most runs of the kernel. So the nth buffer of every run lies
 * at the end of the nth slot, which is mapped once, against a guard page. */
#include <sys/mman.h>

#include "harness.h"

#ifndef __has_feature
#define __has_feature(feature) 0 /* NOLINT(bugprone-reserved-identifier): gcc lacks it */
#endif

/* ASan can forbid the end of an aligned word but not its start, so there a buffer starts a word.
 * It also keeps clear of the guard page, near which libc's masked loads are very slow. */
#if __has_feature(address_sanitizer) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define BOTH_SIDES_GUARDED true
#define FOOTPRINT(size) (((size) | 15) + 1 + MARGIN)
#define ALLOW __asan_unpoison_memory_region
#define FORBID __asan_poison_memory_region
#else
#define BOTH_SIDES_GUARDED false
#define FOOTPRINT(size) (size)
#define ALLOW(data, size) ((void)(data), (void)(size))
#define FORBID ALLOW
#endif

#if __has_feature(memory_sanitizer)
#include <sanitizer/msan_interface.h>
#define UNDEFINE __msan_allocated_memory
#else
#define UNDEFINE(data, size) ((void)(data), (void)(size))
#endif

enum {
    MARGIN = 64,
    PAGES = 1 << 16, /* whole ones, of any size */
    MOST_SLOTS = 4096,
    MOST_ENLARGED = 12,
    JUNK = 0xbe,
    JUNK_SIZE = 4096 /* as much as ASan's malloc fills */
};

typedef struct slot {
    uint8_t *block;
    size_t capacity;
    uint8_t *buffer; /* in the block */
    size_t size;
} slot;

static slot slots[MOST_SLOTS];
static size_t slots_used;
static slot enlarged[MOST_ENLARGED];
static size_t enlarged_used;

/* Maps a new block between guard pages, with room to spare. Pages cost nothing until touched. */
static void grow(slot *s, size_t size)
{
    if (s->block)
        munmap(s->block - PAGES, s->capacity + 2 * PAGES);
    s->capacity = (2 * size / PAGES + 1) * PAGES;
    uint8_t *map = mmap(NULL, s->capacity + 2 * PAGES, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    CHECK(map != MAP_FAILED && mprotect(map + PAGES, s->capacity, PROT_READ | PROT_WRITE) == 0);
    s->block = map + PAGES;
}

/* The slot's buffer has room for `capacity` bytes, and is still forbidden. */
fuzz_window fuzz_open_window(size_t capacity)
{
    CHECK(slots_used < MOST_SLOTS);
    slot *s = &slots[slots_used++];

    if (s->capacity < FOOTPRINT(capacity) + MARGIN) {
        ALLOW(s->block, s->capacity);
        grow(s, FOOTPRINT(capacity) + MARGIN);
        FORBID(s->block, s->capacity);
    }
    s->buffer = s->block + s->capacity - FOOTPRINT(capacity);
    s->size = 0;
    return s;
}

void *fuzz_scratch(size_t size)
{
    slot *s = fuzz_open_window(size);

    s->size = size;
    ALLOW(s->buffer, size);
    UNDEFINE(s->buffer, size);
    return s->buffer;
}

void *fuzz_alloc(size_t size)
{
    /* What the last run left would often pass for the right answer. */
    void *buffer = memset(fuzz_scratch(size), JUNK, MIN(size, JUNK_SIZE));

    UNDEFINE(buffer, size);
    return buffer;
}

void *fuzz_alloc_enlarged(size_t size, size_t age)
{
    if (age == 0)
        return fuzz_alloc(size);
    CHECK(enlarged_used < MOST_ENLARGED);
    slot *s = &enlarged[enlarged_used++];

    if (s->capacity < size + age)
        grow(s, FUZZ_VAST + size);
    return s->block + s->capacity - size - age;
}

void fuzz_free(void *buffer, size_t size)
{
    UNDEFINE(buffer, size);
    FORBID(buffer, size);
}

void fuzz_free_all(void)
{
    for (; slots_used > 0; slots_used--)
        FORBID(slots[slots_used - 1].buffer, slots[slots_used - 1].size);
    enlarged_used = 0;
}

const uint8_t *fuzz_show(fuzz_window s, const uint8_t *data, size_t size)
{
    UNDEFINE(s->buffer, s->size);
    if (!BOTH_SIDES_GUARDED)
        s->buffer = size % 2 ? s->block : s->block + s->capacity - size;
    else if (size > s->size)
        ALLOW(s->buffer, size);
    else if (size < s->size)
        FORBID(s->buffer + size, s->size - size);
    s->size = size;
    if (size == 1) /* the commonest size, and ASan's memcpy() is slow to start */
        *s->buffer = *data;
    else
        memcpy(s->buffer, data, size);
    return s->buffer;
}
