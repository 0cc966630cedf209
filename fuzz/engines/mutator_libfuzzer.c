/* Gives the frame-aware mutator to libFuzzer, for half of its mutations. */
#include "mutator.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t random = seed;

    if (seed & 1 || size > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    return mutate_frames(data, size, max_size, &random);
}
