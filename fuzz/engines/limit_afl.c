/* Keeps AFL++ from running an input that stands for more than FUZZ_LIMIT bytes. Its own stages can
 * splice a scale into any input, and then fill it with any numbers. */
#include "fuzz/harness/harness.h"

static uint64_t added_bytes(const uint8_t *data, size_t size)
{
    if (!scale_starts(data, size))
        return 0;
    const fuzz_scale scale = scale_load(data);
    uint64_t added = 0;

    for (int part = SCALE_BACKLOG; part <= SCALE_LENGTH; part++)
        added += scale.numbers[part];
    if (fuzz_head_at(data, size) > SCALE_SIZE) {
        const uint8_t *padding = data + SCALE_SIZE + offsetof(fuzz_extras, padding);

        for (int i = 0; i < 3; i++)
            added += (uint64_t)SCALE_PADDED * padding[i] << 8 * i;
    }
    return added;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chose the names */
int __real_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int __wrap_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int __wrap_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint64_t added = added_bytes(data, size);
    const char *limit = added > 0 ? getenv("FUZZ_LIMIT") : NULL;

    if (limit && added > strtoul(limit, NULL, 10))
        return 0;
    return __real_LLVMFuzzerTestOneInput(data, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */
