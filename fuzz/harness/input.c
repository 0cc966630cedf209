#include "input.h"

#include "buffers.h"
#include "counter.h"
#include "explain.h"
#include "fuzz/model/check.h"

fuzz_input fuzz_parse(const uint8_t *data, size_t size)
{
    const size_t head = size < FUZZ_HEAD ? size : FUZZ_HEAD;
    fuzz_input input = {.body = data + head, .size = size - head};

    _Static_assert(sizeof input.head == FUZZ_HEAD, "the head is a stored format");
    fuzz_count_run();
    fuzz_free_all();
    memcpy(&input.head, data, head);
    return input;
}

uint8_t fuzz_choose(fuzz_input *input)
{
    const size_t at = input->chosen;

    input->chosen = at + 1 < FUZZ_CHOICES + (input->full_read ? 8U : 0) ? at + 1 : 0;
    return at < FUZZ_CHOICES ? input->head.choices[at] : 0;
}

size_t fuzz_size(uint8_t byte)
{
    if (byte == 0)
        return SIZE_MAX;
    return byte < 192 ? byte : (size_t)(byte - 191) * 256;
}

unmux_mode fuzz_mode(const fuzz_input *input)
{
    return (unmux_mode)(input->head.mode % 3);
}

unmux_decoder fuzz_decoder(const fuzz_input *input)
{
    const uint8_t offset = input->head.offset;
    const unmux_decoder decoder = {
        .mode = fuzz_mode(input),
        .max_frame = input->head.limit ? (uint32_t)fuzz_size(input->head.limit) : 0,
        .offset = offset ? (1ULL << 32) - offset : 0};

    if (fuzz_explaining)
        explain_decoder(&decoder);
    return decoder;
}
