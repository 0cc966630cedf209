/* Stands between libFuzzer and a target, so that it goes on past a failed check in one process. In
 * its own fork mode, a bug that most inputs hit would leave it a hundredth of its runs.
 *
 * FUZZ_SURVIVE turns that on. Each check's shortest input so far is then saved, under a name that
 * starts with the variable's value. */
#include <err.h>
#include <limits.h>
#include <setjmp.h>
#include <unistd.h>

#include "fuzz/harness/harness.h"

enum {
    MOST_CHECKS = 256,
    MOST_EDGES = 1 << 13 /* a decoder with more is left to libFuzzer */
};

static const char *prefix;
static const char *failed_claim;
static jmp_buf before_the_run;

static void abandon_run(const char *claim)
{
    failed_claim = claim;
    longjmp(before_the_run, 1);
}

__attribute__((constructor)) static void read_environment(void)
{
    prefix = getenv("FUZZ_SURVIVE");
    if (prefix)
        fuzz_on_failure = abandon_run;
}

static void save_if_shortest(const uint8_t *data, size_t size)
{
    static const char *claims[MOST_CHECKS];
    static size_t shortest[MOST_CHECKS];
    const size_t length = scale_starts(data, size) ? SCALE_MOST : size;
    char path[PATH_MAX];
    size_t i = 0;

    while (i < MOST_CHECKS - 1 && claims[i] && claims[i] != failed_claim)
        i++;
    if (claims[i] == failed_claim && shortest[i] <= length)
        return;
    claims[i] = failed_claim;
    shortest[i] = length;
    snprintf(path, sizeof path, "%s%d-%zu-%zu", prefix, (int)getpid(), i, length);
    FILE *file = fopen(path, "wb");

    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        err(EXIT_FAILURE, "%s", path);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chose the names */
extern uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];
int __real_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int __wrap_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Edits what libFuzzer learns from the run, so that two kinds of input stay out of its corpus. One
 * has failed a check. The other has a scale and reaches no new edge: its high counts alone would
 * put dozens in the corpus, and a campaign would lose up to a fifth of its runs. */
int __wrap_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t reached[MOST_EDGES];
    uint8_t *const counts = __start___sancov_cntrs;
    const size_t edges = (uintptr_t)__stop___sancov_cntrs - (uintptr_t)counts;

    if (setjmp(before_the_run) != 0) {
        save_if_shortest(data, size);
        memset(counts, 0, edges);
        return 0;
    }
    __real_LLVMFuzzerTestOneInput(data, size);
    if (edges > MOST_EDGES)
        return 0;
    if (scale_starts(data, size))
        for (size_t i = 0; i < edges; i++)
            counts[i] = counts[i] && !reached[i];
    for (size_t i = 0; i < edges; i++)
        reached[i] |= counts[i];
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */
