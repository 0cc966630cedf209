#include <inttypes.h>

#include "harness.h"

fuzz_input fuzz_parse(const uint8_t *data, size_t size)
{
    const size_t extras = fuzz_extras_start(data, size) ? FUZZ_EXTRAS : 0;
    const size_t head = MIN(size - extras, FUZZ_HEAD);
    fuzz_input input = {.body = data + extras + head, .size = size - extras - head};

    fuzz_count_run();
    fuzz_free_all();
    memcpy(&input.extras, data, extras);
    memcpy(&input.head, data + extras, head);
    return input;
}

uint8_t fuzz_choose(fuzz_input *input)
{
    const size_t at = input->chosen;

    input->chosen = at + 1 < FUZZ_CHOICES + (input->full_read ? 8U : 0) ? at + 1 : 0;
    return at < FUZZ_CHOICES ? input->head.choices[at] : 0;
}

unmux_budget fuzz_choose_budget(fuzz_input *input)
{
    const size_t bytes = fuzz_size(fuzz_choose(input));
    const size_t frames = fuzz_size(fuzz_choose(input) % 8);
    const uint64_t age = fuzz_age(input, AGE_OF_BUDGET);
    unmux_budget budget = {bytes, frames};
    size_t *aged = bytes % 2 ? &budget.frames : &budget.bytes;

    if (age < SIZE_MAX - *aged)
        *aged += (size_t)age;
    return budget;
}

size_t fuzz_size(uint8_t byte)
{
    if (byte == 0)
        return SIZE_MAX;
    return byte < 192 ? byte : (size_t)(byte - 191) * 256;
}

uint64_t fuzz_age(const fuzz_input *input, int which)
{
    const unsigned power = input->extras.ages[which].power % 65;

    if (power == 0)
        return 0;
    const uint64_t most = UINT64_MAX >> (64 - power);
    const uint8_t byte = input->extras.ages[which].shortfall;
    const uint64_t shortfall = byte ? fuzz_size(byte) : 0;

    return shortfall < most ? most - shortfall : 0;
}

size_t fuzz_age_in_memory(const fuzz_input *input, int which)
{
    const uint64_t age = fuzz_age(input, which);

    return age <= FUZZ_VAST ? (size_t)age : 0;
}

unmux_mode fuzz_mode(const fuzz_input *input)
{
    return (unmux_mode)(input->head.mode % 3);
}

unmux_decoder fuzz_decoder(const fuzz_input *input)
{
    static const char *const modes[] = {"framed", "raw", "auto"};
    const uint64_t age = fuzz_age(input, AGE_OF_OFFSET);
    unmux_decoder decoder = {.mode = fuzz_mode(input)};

    if (input->head.limit)
        decoder.max_frame = (uint32_t)fuzz_size(input->head.limit);
    if (age)
        decoder.offset = age & INT64_MAX; /* no stream is long enough to wrap it */
    else if (input->head.offset)
        decoder.offset = (UINT64_C(1) << 32) - input->head.offset;
    NOTE("Decoder: mode %s, max_frame %" PRIu32 "%s, first offset %" PRIu64, modes[decoder.mode],
         decoder.max_frame, decoder.max_frame ? "" : " (no limit)", decoder.offset);
    return decoder;
}
