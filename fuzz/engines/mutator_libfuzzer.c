/* Gives libFuzzer the frame-aware mutator, for half of its mutations, and inputs of real sizes. Its
 * -max_len is the limit on the stream that an input stands for. */
#include "mutator.h"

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
    uint64_t random = seed;
    const bool is_stream = max_size >= SMALL_INPUT + SCALE_SIZE;
    const bool large = is_stream && large_is_due();
    const size_t most = is_stream ? SMALL_INPUT : max_size;
    const fuzz_extras extras = strip_input(data, &size);

    if (large && size > SMALL_INPUT) /* a capture, say */
        return mutate(data, size, max_size, &random);
    if (is_stream && log_is_due(&random))
        size = write_log(data, size, &random);
    else
        size = mutate(data, size < most ? size : most, most, &random);
    if (fuzz_head_at(data, size) > 0) /* a mark was spliced in, with any numbers after it */
        data[0] = 0;
    size = add_extras(data, size, most, extras, &random);
    return large ? add_scale(data, size, max_size, &random) : size;
}
