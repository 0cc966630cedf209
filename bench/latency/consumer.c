#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "settings.h"
#include "sink.h"

enum {
    HIGH_WATER = 1 << 20,
    BLOCK = 1 << 16
};

/* The queue moves through an address range that is never reused; only what it holds is resident. */
static const uint64_t range = 1ULL << 36;
static uint8_t *queue;
static uint64_t bytes_per_s;
static bool pushes_back;
static _Atomic uint64_t written, consumed; /* atomic for the pool's sake */

void consumer_open(void)
{
    bytes_per_s = setting("consumer_rate");
    if (bytes_per_s == 0)
        return;
    pushes_back = !setting("no_back_pressure");
    queue = mmap(NULL, range, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                 -1, 0);
    if (queue == MAP_FAILED)
        err(EXIT_FAILURE, "reserving the consumer's queue");
}

bool consumer_has_room(void)
{
    return !pushes_back || written < consumed + HIGH_WATER;
}

bool consumer_take(const unmux_piece *piece)
{
    if (!consumer_has_room())
        return false;
    const uint64_t at = atomic_fetch_add(&written, piece->size);
    if (at + piece->size > range)
        errx(EXIT_FAILURE, "the consumer's queue has run out of addresses; use a shorter run");
    memcpy(queue + at, piece->data, piece->size);
    return true;
}

void consumer_advance(uint64_t elapsed_ns)
{
    const uint64_t could = (uint64_t)((double)bytes_per_s * (double)elapsed_ns / 1e9);
    const uint64_t waiting = written - consumed, from = consumed / BLOCK * BLOCK;

    if (!queue)
        return;
    consumed += could < waiting ? could : waiting;
    madvise(queue + from, consumed / BLOCK * BLOCK - from, MADV_DONTNEED);
}
