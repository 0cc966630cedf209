/* A sanitizer's malloc costs more than most runs of the kernel. So the nth buffer of every run lies
 * at the end of the nth slot, which is mapped once, against a guard page. */
#include "buffers.h"

#include "fuzz/model/check.h"
#include "fuzz/model/guard.h"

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

static slot *slots;
static size_t slot_count, slots_used;

static slot enlarged[MOST_ENLARGED];
static size_t enlarged_used;

static void add_slots(void)
{
    const size_t added = slot_count + 16;

    slots = realloc(slots, (slot_count + added) * sizeof *slots);
    CHECK(slots);
    memset(slots + slot_count, 0, added * sizeof *slots);
    slot_count += added;
}

static void grow(slot *s, size_t capacity)
{
    if (s->block) {
        ALLOW(s->block, s->capacity);
        guard_free(s->block, s->capacity);
    }
    *s = (slot){.block = guard_alloc(capacity), .capacity = capacity};
    FORBID(s->block, capacity);
}

/* The slot's buffer has room for `size` bytes, and is still forbidden. */
static slot *take_slot(size_t size)
{
    if (slots_used == slot_count)
        add_slots();
    slot *s = &slots[slots_used++];

    if (s->capacity < FOOTPRINT(size) + MARGIN)
        grow(s, (2 * (FOOTPRINT(size) + MARGIN) / PAGES + 1) * PAGES);
    s->buffer = s->block + s->capacity - FOOTPRINT(size);
    s->size = 0;
    return s;
}

void *fuzz_scratch(size_t size)
{
    slot *s = take_slot(size);

    s->size = size;
    ALLOW(s->buffer, size);
    UNDEFINE(s->buffer, size);
    return s->buffer;
}

void *fuzz_alloc(size_t size)
{
    /* What the last run left would often pass for the right answer. */
    void *buffer = memset(fuzz_scratch(size), JUNK, size < JUNK_SIZE ? size : JUNK_SIZE);

    UNDEFINE(buffer, size);
    return buffer;
}

void *fuzz_alloc_enlarged(size_t size, size_t age)
{
    if (age == 0)
        return fuzz_alloc(size);
    CHECK(enlarged_used < MOST_ENLARGED);
    slot *s = &enlarged[enlarged_used++];

    if (s->capacity < size + age) {
        if (s->block)
            guard_free(s->block, s->capacity);
        s->capacity = FUZZ_VAST + 2 * size;
        s->block = guard_alloc(s->capacity);
    }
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

fuzz_window fuzz_open_window(size_t capacity)
{
    const slot *s = take_slot(capacity);

    return (fuzz_window){(size_t)(s - slots)};
}

const uint8_t *fuzz_show(fuzz_window window, const uint8_t *data, size_t size)
{
    slot *s = &slots[window.slot];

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
