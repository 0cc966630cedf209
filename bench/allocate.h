#ifndef BENCH_ALLOCATE_H
#define BENCH_ALLOCATE_H

#include <err.h>
#include <stdlib.h>
#include <string.h>

/* Zeroed memory that starts on a page and is already faulted in, or an exit. */
static inline void *allocate(size_t count, size_t size)
{
    void *memory;

    if (posix_memalign(&memory, 4096, count * size + 1) != 0)
        errx(EXIT_FAILURE, "out of memory for %zu bytes", count * size);
    explicit_bzero(memory, count * size);
    return memory;
}

#endif
