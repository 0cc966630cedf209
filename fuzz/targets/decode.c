/* The decoder equals the reference, whatever the reads and whatever is put back.
 *
 * settings[0]  if odd, choices also put back the ends of pieces */
#include "fuzz/harness/harness.h"

/* What each verdict's message must mention. */
static const char *const words[] = {
    "no error", "stream", "padding", "limit", "truncated in a header", "truncated in a payload"};

static void decode_read(fuzz_input *input, unmux_decoder *d, unmux_input in, fuzz_oracle *oracle)
{
    const uint8_t *start = in.data;
    const uint8_t *end = in.data + in.size;
    const bool puts_back = input->head.settings[0] & 1;
    bool put_back_all = false;

    for (unmux_piece piece; unmux_next(d, &in, &piece);) {
        const bool held = oracle->ref->raw && oracle->done + piece.size <= 3;
        size_t taken = puts_back ? fuzz_choose(input) : SIZE_MAX;

        NOTE("  piece: stream %d, size %zu%s%s", (int)piece.stream, piece.size,
             piece.first ? ", first" : "", piece.last ? ", last" : "");
        CHECK(held || (piece.data >= start && piece.data + piece.size == in.data));
        CHECK(in.data + in.size == end);
        if (!oracle->ref->raw && oracle->frame < oracle->ref->count) {
            CHECK_EQ(d->stream, piece.stream);
            CHECK_EQ(oracle->done + piece.size + d->remaining,
                     oracle->ref->frames[oracle->frame].length);
        }
        if (taken > piece.size || (taken == 0 && put_back_all))
            taken = piece.size;
        put_back_all = taken == 0;
        expect_piece(oracle, &piece, taken);
        if (puts_back) {
            NOTE("  put back all but %zu", taken);
            unmux_put_back(d, &in, &piece, taken);
        }
    }
    CHECK(in.size == 0 || d->error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_parse_stream(data, size);
    unmux_decoder d = fuzz_decoder(&input);
    const unmux_mode mode = d.mode;
    const uint64_t first_offset = d.offset;
    const ref_stream ref = fuzz_reference(&input, &d);
    fuzz_oracle oracle = {&ref, 0, 0};
    fuzz_reader reader = fuzz_open(&input);
    unmux_piece piece;

    /* Reads go on after an error, which must stick. */
    for (unmux_input in; fuzz_read(&reader, &in);) {
        decode_read(&input, &d, in, &oracle);
        CHECK(!unmux_next(&d, &(unmux_input){NULL, 0}, &piece));
        if (mode == UNMUX_AUTO && !ref.raw)
            CHECK_EQ(d.mode, reader.at < 4 ? UNMUX_AUTO : UNMUX_FRAMED);
        /* Nothing waits for more input, unless auto mode is still undecided. */
        CHECK(d.mode == UNMUX_AUTO || oracle.frame == ref.count ||
              ref.frames[oracle.frame].payload + oracle.done >= input.body + reader.at);
    }
    expect_verdict(&ref, &d, first_offset);
    CHECK_EQ(oracle.frame, ref.count);
    CHECK(strstr(unmux_strerror(ref.verdict), words[ref.verdict]));
    CHECK(strstr(unmux_strerror(UNMUX_CUT_PAYLOAD + 1), "unknown error"));
    return 0;
}
