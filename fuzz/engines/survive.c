#include "survive.h"

#include <err.h>
#include <limits.h>
#include <setjmp.h>
#include <unistd.h>

#include "fuzz/harness/input.h"
#include "fuzz/model/check.h"

enum {
    MOST_CHECKS = 256
};

static const char *prefix;
static const char *failed_claim;
static jmp_buf before_the_run;

__attribute__((constructor)) static void read_environment(void)
{
    prefix = getenv("FUZZ_SURVIVE");
}

static bool is_shortest_so_far(const char *claim, size_t size)
{
    static struct {
        const char *claim;
        size_t size;
    } shortest[MOST_CHECKS];

    for (size_t i = 0; i < MOST_CHECKS; i++) {
        if (shortest[i].claim && shortest[i].claim != claim)
            continue;
        if (shortest[i].claim && shortest[i].size <= size)
            return false;
        shortest[i].claim = claim;
        shortest[i].size = size;
        return true;
    }
    return false;
}

static void save(const uint8_t *data, size_t size)
{
    static unsigned saved;
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s%d-%u", prefix, (int)getpid(), saved++);
    FILE *file = fopen(path, "wb");

    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        err(EXIT_FAILURE, "%s", path);
}

static void survive(const char *claim)
{
    failed_claim = claim;
    if (prefix)
        longjmp(before_the_run, 1);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chose the names */
int __real_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
__typeof__(fuzz_fail) __real_fuzz_fail, __wrap_fuzz_fail;
__typeof__(fuzz_fail_number) __real_fuzz_fail_number, __wrap_fuzz_fail_number;
__typeof__(fuzz_fail_bytes) __real_fuzz_fail_bytes, __wrap_fuzz_fail_bytes;

void __wrap_fuzz_fail(const char *claim)
{
    survive(claim);
    __real_fuzz_fail(claim);
}

void __wrap_fuzz_fail_number(const char *claim, uint64_t got, const char *bound, uint64_t want)
{
    survive(claim);
    __real_fuzz_fail_number(claim, got, bound, want);
}

void __wrap_fuzz_fail_bytes(const char *claim, const uint8_t *got, const uint8_t *want, size_t size)
{
    survive(claim);
    __real_fuzz_fail_bytes(claim, got, want, size);
}

bool run_and_survive(const uint8_t *data, size_t size)
{
    if (setjmp(before_the_run) == 0) {
        __real_LLVMFuzzerTestOneInput(data, size);
        return true;
    }
    if (is_shortest_so_far(failed_claim, scale_starts(data, size) ? SCALE_MOST : size))
        save(data, size);
    return false;
}
/* NOLINTEND(bugprone-reserved-identifier) */
