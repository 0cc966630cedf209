/* A small decoder with its adapter. Try it: make fuzz FUZZ_DECODER=fuzz/adapter/example.c */
#include "adapter.h"

typedef struct decoder {
    uint8_t header[8];
    size_t filled;
    uint32_t remaining;
} decoder;

static bool feed(decoder *d, const uint8_t *data, size_t size, adapter_sink *sink)
{
    const uint8_t *h = d->header;

    for (size_t used; size > 0; data += used, size -= used) {
        if (d->remaining > 0) {
            used = size < d->remaining ? size : d->remaining;
            sink(h[0], data, used);
            d->remaining -= (uint32_t)used;
            continue;
        }
        used = 1;
        d->header[d->filled++] = *data;
        if (d->filled < sizeof d->header)
            continue;
        if (h[0] > 3 || h[1] || h[2] || h[3])
            return false;
        d->remaining = (uint32_t)h[4] << 24 | (uint32_t)h[5] << 16 | (uint32_t)h[6] << 8 | h[7];
        d->filled = 0;
    }
    return true;
}

const bool adapter_is_strict = true;

bool adapter_decode(adapter_source *source, adapter_sink *sink)
{
    decoder d = {0};
    const uint8_t *data;

    for (size_t size; (size = source(&data)) > 0;)
        if (!feed(&d, data, size, sink))
            return false;
    return d.filled == 0 && d.remaining == 0;
}
