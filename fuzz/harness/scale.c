#include "scale.h"

#include <string.h>

static const uint8_t mark[8] = "unmux-v2";

_Static_assert(sizeof mark + sizeof(fuzz_scale) == SCALE_SIZE, "the scale is a stored format");

bool scale_starts(const uint8_t *data, size_t size)
{
    return size >= SCALE_SIZE && memcmp(data, mark, sizeof mark) == 0;
}

fuzz_scale scale_load(const uint8_t *data)
{
    fuzz_scale scale = {0};

    for (size_t i = 0; i < sizeof scale; i++)
        scale.numbers[i / 4] |= (uint32_t)data[sizeof mark + i] << i % 4 * 8;
    return scale;
}

void scale_store(uint8_t *data, const fuzz_scale *scale)
{
    memcpy(data, mark, sizeof mark);
    for (size_t i = 0; i < sizeof *scale; i++)
        data[sizeof mark + i] = (uint8_t)(scale->numbers[i / 4] >> i % 4 * 8);
}
