/* Counts runs where a campaign can watch, since the engines report theirs seldom and unevenly. */
#include <err.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"

static struct {
    uint64_t runs;
    uint64_t bytes;
} * counts;

__attribute__((constructor)) static void map_counter(void)
{
    const char *path = getenv("FUZZ_COUNTER");

    if (!path)
        return;
    const int file = open(path, O_RDWR | O_CREAT, 0666);

    if (file < 0 || ftruncate(file, sizeof *counts) != 0)
        err(1, "%s", path);
    counts = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (counts == MAP_FAILED)
        err(1, "%s", path);
    close(file);
}

void fuzz_count_run(void)
{
    if (counts)
        counts->runs++;
}

void fuzz_count_decoded(uint64_t bytes)
{
    if (counts)
        counts->bytes += bytes;
}
