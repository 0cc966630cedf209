/* What the kernel is compared with. */
#include <string.h>

#include "methods.h"

static size_t length_in(const uint8_t *h)
{
    return (uint32_t)h[4] << 24 | (uint32_t)h[5] << 16 | (uint32_t)h[6] << 8 | h[7];
}

size_t copy_all(reader *r, unmux_input read)
{
    memcpy(r->out.data, read.data, read.size);
    return read.size;
}

size_t walk_headers(reader *r, unmux_input read)
{
    size_t at = r->overhang, payload = 0;

    while (at < read.size) {
        const size_t length = length_in(read.data + at);

        payload += length;
        at += UNMUX_HEADER_SIZE + length;
    }
    r->overhang = at - read.size;
    return payload;
}

/* One memcpy a frame. */
size_t split_plainly(reader *r, unmux_input read)
{
    uint8_t *out = r->out.data, *err = r->err.data;
    size_t end = r->overhang, at = end - r->payload_left, stream = r->stream;

    for (;;) {
        const size_t size = (end < read.size ? end : read.size) - (at < read.size ? at : read.size);

        if (stream == UNMUX_STDERR) {
            memcpy(err, read.data + at, size);
            err += size;
        } else {
            memcpy(out, read.data + at, size);
            out += size;
        }
        if (end >= read.size) {
            r->payload_left = end - at - size;
            break;
        }
        stream = read.data[end];
        at = end + UNMUX_HEADER_SIZE;
        end = at + length_in(read.data + end);
    }
    r->overhang = end - read.size;
    r->stream = stream;
    return (size_t)(out - r->out.data) + (size_t)(err - r->err.data);
}

/* The least that any line reader does. It joins nothing, and leaves prefixes in the text. */
size_t find_lines(reader *r, unmux_input read)
{
    size_t end = r->overhang, at = end - r->payload_left, payload = 0;
    unmux_line line = {.stream = (unmux_stream)r->stream};

    for (;;) {
        for (const size_t stop = end < read.size ? end : read.size; at < stop;) {
            const uint8_t *newline = memchr(read.data + at, '\n', stop - at);

            line.text = read.data + at;
            line.text_size = newline ? (size_t)(newline - line.text) + 1 : stop - at;
            count_line(&payload, &line);
            at += line.text_size;
        }
        if (end >= read.size)
            break;
        line.stream = read.data[end];
        at = end + UNMUX_HEADER_SIZE;
        end = at + length_in(read.data + end);
    }
    r->payload_left = end - at;
    r->overhang = end - read.size;
    r->stream = line.stream;
    return payload;
}
