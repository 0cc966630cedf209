#include "record.h"

#include <string.h>

#include "unmux_time.h"

/* Each of these two returns how much of the piece it has taken. */
static size_t take_stamp(record_scanner *s, const unmux_piece *piece, record_part *part)
{
    size_t taken = 0;

    while (taken < piece->size && !s->in_text) {
        const uint8_t c = s->stamp[s->stamp_size++] = piece->data[taken++];

        s->in_text = c == ' ' || s->stamp_size == sizeof s->stamp;
    }
    part->stamped = s->in_text || piece->last;
    if (s->in_text)
        unmux_parse_time(s->stamp, s->stamp_size, &part->time);
    return taken;
}

static size_t take_text(const record_scanner *s, const unmux_piece *piece, record_part *part)
{
    const bool raw = s->decoder.mode == UNMUX_RAW;
    const uint8_t *newline = raw ? memchr(piece->data, '\n', piece->size) : NULL;

    part->last = newline != NULL;
    return newline ? (size_t)(newline + 1 - piece->data) : piece->size;
}

record_part record_scan(record_scanner *s, unmux_input *input)
{
    record_part part = {.wire = *input};
    unmux_piece piece;

    if (!unmux_next(&s->decoder, input, &piece)) { /* part of a header, or all after a bad one */
        input->size = 0;
        return part;
    }
    const size_t taken = s->in_text ? take_text(s, &piece, &part) : take_stamp(s, &piece, &part);

    unmux_put_back(&s->decoder, input, &piece, taken);
    part.wire.size -= input->size;
    part.last |= piece.last && taken == piece.size;
    if (part.last)
        *s = (record_scanner){.decoder = s->decoder};
    return part;
}
