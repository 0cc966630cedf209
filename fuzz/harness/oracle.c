#include "oracle.h"

#include "buffers.h"
#include "counter.h"
#include "explain.h"
#include "fuzz/model/check.h"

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

void skip_to_message(fuzz_oracle *o)
{
    while (o->frame < o->ref->count && o->ref->frames[o->frame].stream != UNMUX_DAEMON_ERROR)
        o->frame++;
}

void expect_verdict(const ref_stream *ref, const unmux_decoder *decoder, uint64_t first_offset)
{
    NOTE("Verdict: %s", unmux_strerror(unmux_finish(decoder)));
    CHECK_EQ(unmux_finish(decoder), ref->verdict);
    CHECK_EQ(decoder->offset, first_offset + ref->offset);
    fuzz_count_decoded(ref->offset);
}
