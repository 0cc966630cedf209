#include "guard.h"

#include <err.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t page(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t whole_pages(size_t size)
{
    return (size + page() - 1) / page() * page();
}

uint8_t *guard_alloc(size_t size)
{
    const size_t open = whole_pages(size);
    uint8_t *map = mmap(NULL, open + 2 * page(), PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (map == MAP_FAILED || mprotect(map + page(), open, PROT_READ | PROT_WRITE) != 0)
        err(1, "guard page");
    return map + page() + open - size;
}

void guard_free(uint8_t *buffer, size_t size)
{
    const size_t open = whole_pages(size);

    munmap(buffer + size - open - page(), open + 2 * page());
}
