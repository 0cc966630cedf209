/* Gives the frame-aware mutator to libFuzzer, for half of its mutations. */
#include "mutator.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t random = seed;

    if (seed & 1)
        return LLVMFuzzerMutate(data, size, max_size);
    /* While it minimises, libFuzzer asks for less than it gives, and can only cut bytes out. */
    size = mutate_frames(data, size, size > max_size ? size : max_size, &random);
    return size > max_size ? LLVMFuzzerMutate(data, size, max_size) : size;
}
