#include "explain.h"

#include <inttypes.h>

#include "check.h"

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
        if (!ref->raw)
            fuzz_note("  frame at offset %td: stream %d, length %" PRIu64,
                      f->payload - wire - UNMUX_HEADER_SIZE, f->stream, f->length);
        if (f->size > 0)
            fuzz_show_bytes("payload", f->payload, f->size);
    }
    if (end < size)
        fuzz_show_bytes("the rest", wire + end, size - end);
}

void explain_read(const uint8_t *wire, size_t from, size_t to, unmux_mode mode)
{
    const ref_stream so_far = ref_decode(wire, to, mode, 0);
    const size_t header = end_of_frames(wire, &so_far);

    fprintf(stderr, "Read at offset %zu, size %zu", from, to - from);
    if (so_far.verdict == UNMUX_CUT_HEADER)
        fprintf(stderr, ": cuts the header at offset %zu after %zu of its 8 bytes", header,
                to - header);
    else if (so_far.verdict == UNMUX_CUT_PAYLOAD)
        fputs(": cuts a payload", stderr);
    fputc('\n', stderr);
    free(so_far.frames);
}
