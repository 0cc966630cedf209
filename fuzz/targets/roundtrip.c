/* Frames that are encoded come back as they were. The body is a list of five-byte records, a stream
 * and a length, so frames of up to 4 GiB are tried: payloads are one block, offered again and
 * again, and never read. */
#include "fuzz/harness/harness.h"

enum {
    RECORD = 5,
    MAX_FRAMES = 16,
    BLOCK = 1 << 24
};

static void send_header(fuzz_input *input, unmux_decoder *d, unmux_stream stream, uint32_t length)
{
    uint8_t *header = fuzz_alloc(UNMUX_HEADER_SIZE);
    const size_t cut = fuzz_choose(input) % UNMUX_HEADER_SIZE;
    unmux_input in = {header, cut};
    unmux_piece piece;

    unmux_encode_header(header, stream, length);
    CHECK(!unmux_next(d, &in, &piece));
    CHECK(unmux_finish(d) == (cut > 0 ? UNMUX_CUT_HEADER : UNMUX_OK));
    in.size = UNMUX_HEADER_SIZE - cut;
    CHECK(unmux_next(d, &in, &piece) == (length == 0));
    CHECK(length > 0 || (piece.size == 0 && piece.stream == stream && piece.first && piece.last));
    CHECK(d->stream == stream && d->remaining == length);
    fuzz_free(header, UNMUX_HEADER_SIZE);
}

static void send_payload(fuzz_input *input, unmux_decoder *d, unmux_stream stream, uint32_t length)
{
    static uint8_t block[BLOCK];
    size_t read = fuzz_size(fuzz_choose(input));

    for (uint32_t left = length; left > 0; read = BLOCK) {
        unmux_input in = {block, read < BLOCK ? read : BLOCK};
        const size_t size = in.size < left ? in.size : left;
        unmux_piece piece;

        CHECK(unmux_finish(d) == UNMUX_CUT_PAYLOAD);
        CHECK(unmux_next(d, &in, &piece));
        CHECK(piece.data == block && piece.size == size && piece.stream == stream);
        CHECK(piece.first == (left == length) && piece.last == (left == size));
        left -= (uint32_t)size;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_parse(data, size);
    unmux_decoder d = {.mode = input.head.mode & 1 ? UNMUX_AUTO : UNMUX_FRAMED};
    uint64_t sent = 0;

    for (size_t at = 0; at + RECORD <= input.size && at / RECORD < MAX_FRAMES; at += RECORD) {
        const uint8_t *r = input.body + at;
        const unmux_stream stream = (unmux_stream)(r[0] & 3);
        /* The shift makes lengths of every magnitude equally likely. */
        const uint32_t length = (r[1] + 256U * (r[2] + 256U * (r[3] + 256U * r[4]))) >> (r[0] >> 3);

        send_header(&input, &d, stream, length);
        send_payload(&input, &d, stream, length);
        sent += UNMUX_HEADER_SIZE + (uint64_t)length;
        CHECK(unmux_finish(&d) == UNMUX_OK && d.offset == sent);
    }
    return 0;
}
