#include "input.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint8_t *extend(bytes *b, size_t size)
{
    if (!b->data || size > b->capacity - b->size) {
        b->capacity = 2 * (b->size + size) + 1;
        if (!(b->data = realloc(b->data, b->capacity)))
            err(EXIT_TROUBLE, "cannot hold %zu bytes", b->capacity);
    }
    b->size += size;
    return b->data + b->size - size;
}

void append(bytes *b, const void *data, size_t size)
{
    if (size > 0)
        memcpy(extend(b, size), data, size);
}

void add_bytes(input *in, const void *data, size_t size)
{
    append(&in->wire, data, size);
    memset(extend(&in->cuts, size), false, size);
}

void add_range(input *in, const input *from, size_t offset, size_t size)
{
    if (size == 0)
        return;
    append(&in->wire, from->wire.data + offset, size);
    append(&in->cuts, from->cuts.data + offset, size);
    in->cuts.data[0] = false;
}

void add_file(input *in, const char *path)
{
    FILE *file = fopen(path, "rb");
    uint8_t block[4096];

    for (size_t size; file && (size = fread(block, 1, sizeof block, file)) > 0;)
        add_bytes(in, block, size);
    if (!file || ferror(file) || fclose(file) != 0)
        err(EXIT_TROUBLE, "%s", path);
}

void set_length(input *in, size_t header, uint32_t length)
{
    for (size_t i = 1; i <= 4; i++, length >>= 8)
        in->wire.data[header + UNMUX_HEADER_SIZE - i] = (uint8_t)length;
}

void cut_at(input *in, size_t offset)
{
    if (offset > 0 && offset < in->cuts.size)
        in->cuts.data[offset] = true;
}

size_t count_cuts(const input *in)
{
    size_t count = 0;

    for (size_t i = 0; i < in->cuts.size; i++)
        count += in->cuts.data[i];
    return count;
}

void copy_input(input *to, const input *from)
{
    clear_input(to);
    add_range(to, from, 0, from->wire.size);
}

void clear_input(input *in)
{
    in->wire.size = in->cuts.size = 0;
}

ref_stream frames_of(const input *in)
{
    static ref_stream last;

    free(last.frames);
    last = ref_decode(in->wire.data, in->wire.size, UNMUX_AUTO, 0);
    return last;
}
