#include <inttypes.h>

#include "harness.h"

static void explain_stream(const uint8_t *wire, size_t size, const ref_stream *ref)
{
    const size_t listed = 4; /* frames at each end */
    const uint8_t *rest = wire;

    fuzz_note("Stream: %zu bytes, %s. The reference finds: %s, at offset %zu", size,
              ref->raw ? "raw" : "framed", unmux_strerror(ref->verdict), ref->offset);
    for (size_t i = 0; i < ref->count; i++) {
        if (i == listed && ref->count > 2 * listed) {
            fuzz_note("  ... %zu more frames", ref->count - 2 * listed);
            i = ref->count - listed;
        }
        const ref_frame *f = &ref->frames[i];

        if (!ref->raw)
            fuzz_note("  frame at offset %td: stream %d, length %" PRIu64,
                      f->payload - wire - UNMUX_HEADER_SIZE, f->stream, f->length);
        if (f->size > 0)
            fuzz_show_bytes("payload", f->payload, f->size);
        rest = f->payload + f->size;
    }
    if (rest < wire + size)
        fuzz_show_bytes("the rest", rest, (size_t)(wire + size - rest));
}

ref_stream fuzz_reference(const fuzz_input *input, const unmux_decoder *decoder)
{
    const ref_stream ref = ref_decode_into(fuzz_scratch(REF_ROOM(input->size)), input->body,
                                           input->size, decoder->mode, decoder->max_frame);

    if (fuzz_explaining)
        explain_stream(input->body, input->size, &ref);
    return ref;
}

void expect_piece(fuzz_oracle *o, const unmux_piece *piece, size_t taken)
{
    CHECK_LE(o->frame + 1, o->ref->count);
    const ref_frame *f = &o->ref->frames[o->frame];

    CHECK_EQ(piece->stream, f->stream);
    CHECK_LE(piece->size, f->size - o->done);
    CHECK(piece->size > 0 || f->length == 0);
    CHECK_BYTES(piece->data, f->payload + o->done, piece->size);
    CHECK_EQ(piece->first, !o->ref->raw && o->done == 0);
    CHECK_EQ(piece->last, !o->ref->raw && o->done + piece->size == f->length);
    o->done += taken;
    if (o->done == f->size) {
        o->frame++;
        o->done = 0;
    }
}

bool skip_to_message(fuzz_oracle *o)
{
    while (o->frame < o->ref->count && o->ref->frames[o->frame].stream != UNMUX_DAEMON_ERROR)
        o->frame++;
    return o->frame < o->ref->count;
}

unmux_status expected_status(bool failed, bool refused, size_t left)
{
    if (failed)
        return UNMUX_FAILED;
    if (refused)
        return UNMUX_BLOCKED;
    return left > 0 ? UNMUX_YIELDED : UNMUX_NEED_INPUT;
}

void expect_verdict(const ref_stream *ref, const unmux_decoder *decoder, uint64_t first_offset)
{
    NOTE("Verdict: %s", unmux_strerror(unmux_finish(decoder)));
    CHECK_EQ(unmux_finish(decoder), ref->verdict);
    CHECK_EQ(decoder->offset, first_offset + ref->offset);
    if (!ref->raw && ref->count > 0 && (!ref->verdict || ref->verdict == UNMUX_BAD_STREAM))
        CHECK_EQ(decoder->stream, ref->frames[ref->count - 1].stream);
    fuzz_count_decoded(ref->offset);
}
