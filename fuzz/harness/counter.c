#include "counter.h"

#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static uint64_t *runs;

__attribute__((constructor)) static void map_counter(void)
{
    const char *path = getenv("FUZZ_COUNTER");

    if (!path)
        return;
    const int file = open(path, O_RDWR | O_CREAT, 0666);

    if (file < 0 || ftruncate(file, sizeof *runs) != 0)
        err(1, "%s", path);
    runs = mmap(NULL, sizeof *runs, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (runs == MAP_FAILED)
        err(1, "%s", path);
    close(file);
}

void fuzz_count_run(void)
{
    if (runs)
        ++*runs;
}
