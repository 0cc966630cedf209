/* Lets libFuzzer keep an input with a scale only if it reaches a new edge. Its high counts alone
 * would put dozens in the corpus. libFuzzer judges speed against the corpus's mean, so it would
 * then take every small input for a fast one, and a campaign would lose a quarter of its runs. */
#include "fuzz/harness/scale.h"

enum {
    MOST_EDGES = 1 << 13 /* a decoder with more is left to libFuzzer */
};

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chose the names */
extern uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];
int __real_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int __wrap_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int __wrap_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t reached[MOST_EDGES];
    uint8_t *counts = __start___sancov_cntrs;
    const size_t edges = (uintptr_t)__stop___sancov_cntrs - (uintptr_t)counts;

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
