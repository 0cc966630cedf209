#include "explain.h"

#include <inttypes.h>

#include "fuzz/model/check.h"

enum {
    LISTED = 4 /* frames at each end of a stream */
};

void explain_decoder(const unmux_decoder *d)
{
    static const char *const modes[] = {"framed", "raw", "auto"};

    fuzz_note("Decoder: mode %s, max_frame %" PRIu32 "%s, first offset %" PRIu64, modes[d->mode],
              d->max_frame, d->max_frame ? "" : " (no limit)", d->offset);
}

/* Where the header after the last frame starts. */
static size_t end_of_frames(const uint8_t *wire, const ref_stream *ref)
{
    if (ref->count == 0)
        return 0;
    const ref_frame *last = &ref->frames[ref->count - 1];

    return (size_t)(last->payload - wire) + last->size;
}

void explain_stream(const uint8_t *wire, size_t size, const ref_stream *ref)
{
    const size_t end = end_of_frames(wire, ref);

    fuzz_note("Stream: %zu bytes, %s. The reference finds: %s, at offset %zu", size,
              ref->raw ? "raw" : "framed", unmux_strerror(ref->verdict), ref->offset);
    for (const ref_frame *f = ref->frames; f < ref->frames + ref->count; f++) {
        if (f - ref->frames == LISTED && ref->count > 2 * LISTED) {
            fuzz_note("  ... %zu more frames", ref->count - 2 * LISTED);
            f = ref->frames + ref->count - LISTED;
        }
        if (!ref->raw)
            fuzz_note("  frame at offset %td: stream %d, length %" PRIu64,
                      f->payload - wire - UNMUX_HEADER_SIZE, f->stream, f->length);
        if (f->size > 0)
            fuzz_show_bytes("payload", f->payload, f->size);
    }
    if (end < size)
        fuzz_show_bytes("the rest", wire + end, size - end);
}

void explain_read(const uint8_t *wire, size_t *header, size_t from, size_t to, unmux_mode mode)
{
    const size_t enough = UNMUX_HEADER_SIZE + 1; /* for the reference to give one frame's length */
    ref_frame room[2];
    ref_stream so_far;

    for (;; *header += UNMUX_HEADER_SIZE + (size_t)room->length) {
        const size_t left = to - *header;

        so_far = ref_decode_into(room, wire + *header, left < enough ? left : enough,
                                 *header > 0 ? UNMUX_FRAMED : mode, 0);
        if (so_far.raw || so_far.count == 0 || room->length > left - UNMUX_HEADER_SIZE)
            break;
    }
    fprintf(stderr, "Read at offset %zu, size %zu", from, to - from);
    if (so_far.verdict == UNMUX_CUT_HEADER)
        fprintf(stderr, ": cuts the header at offset %zu after %zu of its 8 bytes", *header,
                to - *header);
    else if (so_far.verdict == UNMUX_CUT_PAYLOAD)
        fputs(": cuts a payload", stderr);
    fputc('\n', stderr);
}
