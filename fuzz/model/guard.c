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
    uint8_t *map =
        mmap(NULL, open + page(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (map == MAP_FAILED || mprotect(map + open, page(), PROT_NONE) != 0)
        err(1, "guard page");
    return map + open - size;
}

void guard_free(uint8_t *buffer, size_t size)
{
    munmap(buffer + size - whole_pages(size), whole_pages(size) + page());
}
