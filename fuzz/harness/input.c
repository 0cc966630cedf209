#include "input.h"

#include "buffers.h"
#include "check.h"
#include "counter.h"
#include "explain.h"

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
    return input->head.choices[input->chosen++ % FUZZ_CHOICES];
}

size_t fuzz_size(uint8_t byte)
{
    if (byte == 0)
        return SIZE_MAX;
    return byte < 192 ? byte : (size_t)(byte - 191) * 256;
}

static unmux_mode mode(const fuzz_input *input)
{
    return (unmux_mode)(input->head.mode % 3);
}

unmux_decoder fuzz_decoder(const fuzz_input *input)
{
    const uint8_t offset = input->head.offset;
    const unmux_decoder decoder = {
        .mode = mode(input),
        .max_frame = input->head.limit ? (uint32_t)fuzz_size(input->head.limit) : 0,
        .offset = offset ? (1ULL << 32) - offset : 0};

    if (fuzz_explaining)
        explain_decoder(&decoder);
    return decoder;
}

fuzz_reader fuzz_open(fuzz_input *input)
{
    return (fuzz_reader){input, fuzz_alloc(input->size), 0};
}

bool fuzz_read(fuzz_reader *r, unmux_input *in)
{
    const size_t left = r->input->size - r->at, wanted = fuzz_size(fuzz_choose(r->input));
    const size_t size = wanted < left ? wanted : left;
    uint8_t *data = r->buffer + r->input->size - size;

    if (fuzz_explaining && size > 0)
        explain_read(r->input->body, r->at, r->at + size, mode(r->input));
    memcpy(data, r->input->body + r->at, size);
    r->at += size;
    *in = (unmux_input){data, size};
    return size > 0;
}
