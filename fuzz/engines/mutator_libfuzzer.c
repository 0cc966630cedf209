/* Gives libFuzzer the frame-aware mutator, for half of its mutations, and inputs of real sizes. Its
 * -max_len is the limit on the stream that an input stands for. */
#include <string.h>

#include "fuzz/harness/scale.h"
#include "mutator.h"
#include "share.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

static size_t mutate(uint8_t *data, size_t size, size_t max_size, uint64_t *random)
{
    if (*random & 1)
        return LLVMFuzzerMutate(data, size, max_size);
    /* While it minimises, libFuzzer asks for less than it gives, and can only cut bytes out. */
    size = mutate_frames(data, size, size > max_size ? size : max_size, random);
    return size > max_size ? LLVMFuzzerMutate(data, size, max_size) : size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static time_share share;
    uint64_t random = seed;

    if (max_size < SMALL_INPUT + SCALE_SIZE)
        return mutate(data, size, max_size, &random);
    const bool large = large_is_due(&share);

    if (scale_starts(data, size)) {
        size -= SCALE_SIZE;
        memmove(data, data + SCALE_SIZE, size);
    }
    if (large && size > SMALL_INPUT) /* a capture, say */
        return mutate(data, size, max_size, &random);
    size = mutate(data, size < SMALL_INPUT ? size : SMALL_INPUT, SMALL_INPUT, &random);
    if (scale_starts(data, size)) /* spliced in from another input, with any numbers after it */
        data[0] = 0;
    return large ? add_scale(data, size, max_size, &random) : size;
}
