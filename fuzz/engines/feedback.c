/* Edits what libFuzzer learns from a run, so that two kinds of input stay out of its corpus.
 *
 * One has failed a check. The other has a scale and reaches no new edge: its high counts alone
 * would put dozens in the corpus, and a campaign would lose up to a fifth of its runs. */
#include <string.h>

#include "fuzz/harness/input.h"
#include "survive.h"

enum {
    MOST_EDGES = 1 << 13 /* a decoder with more is left to libFuzzer */
};

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chose the names */
extern uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];
int __wrap_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int __wrap_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t reached[MOST_EDGES];
    uint8_t *counts = __start___sancov_cntrs;
    const size_t edges = (uintptr_t)__stop___sancov_cntrs - (uintptr_t)counts;

    if (!run_and_survive(data, size))
        memset(counts, 0, edges);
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
