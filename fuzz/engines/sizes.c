#include "sizes.h"

#include <string.h>
#include <time.h>

#include "corpus/random.h"
#include "fuzz/harness/input.h"
#include "fuzz/harness/scale.h"

enum {
    SHARE = 10,      /* large inputs get one part in this many */
    CHECK_EVERY = 16 /* calls, to keep the clock out of the profile */
};

bool large_is_due(time_share *s)
{
    struct timespec time;

    if (!s->spending && s->calls++ % CHECK_EVERY != 0)
        return false;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const int64_t now = time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
    const int64_t passed = s->checked ? now - s->checked : 0;

    s->credit += s->spending ? -passed * (SHARE - 1) : passed;
    s->checked = now;
    return s->spending = s->credit > 0;
}

/* Buffers and counters overflow at powers of two. Most sizes are at or near one from 4 to 64 KiB, as
 * daemons' frames and hosts' reads are. Each doubling after that is rarer, as it costs more. */
static uint32_t real_size(uint64_t *random)
{
    uint32_t size = 4096U << random_below(random, 6);

    while (size > 65536 && size < SCALE_MOST && random_below(random, 3))
        size *= 2;
    switch (random_below(random, 4)) {
    case 0:
        return size;
    case 1: /* give or take a header */
        return size - 9 + random_below(random, 19);
    case 2: /* with a prefix */
        return size + random_below(random, 64);
    default:
        return size / 2 + random_below(random, size / 2);
    }
}

size_t add_scale(uint8_t *data, size_t size, size_t limit, uint64_t *random)
{
    const uint32_t parts = 1 + random_below(random, 7);
    size_t room = limit > size ? limit - size : 0;
    fuzz_scale scale = {0};

    for (int part = SCALE_BACKLOG; part <= SCALE_LENGTH; part++) {
        const uint32_t wanted = parts >> part & 1 ? real_size(random) : 0;

        scale.numbers[part] = wanted < room ? wanted : (uint32_t)room;
        room -= scale.numbers[part];
    }
    if (random_below(random, 4))
        scale.numbers[SCALE_READ] = random_below(random, 2) ? 65536 : real_size(random);
    scale.numbers[SCALE_WORKLOAD] = random_below(random, 256);
    scale.numbers[SCALE_FRAME] = random_below(random, 256);

    /* Nearly any max_frame would end such a stream at once. */
    if (size >= FUZZ_HEAD && random_below(random, 8))
        data[offsetof(fuzz_input, head.limit)] = 0;
    memmove(data + SCALE_SIZE, data, size);
    scale_store(data, &scale);
    return SCALE_SIZE + size;
}
