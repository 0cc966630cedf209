/* Examples of what the header says. fuzz/targets/decode.c checks the rest. */
#include <stdio.h>

#include "tests/test.h"

static const unmux_decoder framed, raw = {.mode = UNMUX_RAW}, automatic = {.mode = UNMUX_AUTO};

/* The result must be the same for every size of read. Only stdout is kept. */
static void expect(unmux_decoder start, unmux_input wire, unmux_input text, unmux_error verdict,
                   uint64_t offset)
{
    static bytes out;

    for (size_t step = 1; step <= wire.size + 1; step++) {
        unmux_decoder d = start;

        cleared(&out);
        for (size_t at = 0; at < wire.size; at += step) {
            unmux_input in = {wire.data + at, MIN(step, wire.size - at)};

            for (unmux_piece piece; unmux_next(&d, &in, &piece);)
                if (piece.stream == UNMUX_STDOUT)
                    put(&out, piece.data, piece.size);
        }
        assert_int_equal(unmux_finish(&d), verdict);
        assert_int_equal(d.offset, offset);
        assert_int_equal(out.size, text.size);
        assert_memory_equal(out.data, text.data, text.size);
    }
}

TEST(neither_an_empty_frame_nor_a_daemon_error_ends_the_stream)
{
    expect(framed, INPUT(HI "\1\0\0\0\0\0\0\0" BOOM HI), INPUT("hi\nhi\n"), UNMUX_OK, 43);
}

TEST(tty_output_is_unchanged_unless_frames_were_promised)
{
    expect(raw, INPUT(HI), INPUT(HI), UNMUX_OK, 11);
    expect(automatic, INPUT("123"), INPUT("123"), UNMUX_OK, 3);
    expect(automatic, INPUT("\2\0\0xy"), INPUT("\2\0\0xy"), UNMUX_OK, 5);
    expect(framed, INPUT("hello world\r\n"), INPUT(""), UNMUX_BAD_STREAM, 0);
}

TEST(auto_mode_decides_once)
{
    expect(automatic, INPUT(""), INPUT(""), UNMUX_OK, 0);
    expect(automatic, INPUT("\2\0"), INPUT(""), UNMUX_CUT_HEADER, 2);
    expect(automatic, INPUT(HI "hello"), INPUT("hi\n"), UNMUX_BAD_STREAM, 11);
}

TEST(a_cut_stream_gives_its_bytes_and_is_not_clean)
{
    expect(framed, INPUT("\1\0\0"), INPUT(""), UNMUX_CUT_HEADER, 3);
    expect(framed, INPUT("\1\0\0\0\0\0\0\3"), INPUT(""), UNMUX_CUT_PAYLOAD, 8);
    expect(framed, INPUT("\1\0\0\0\xff\xff\xff\xffx"), INPUT("x"), UNMUX_CUT_PAYLOAD, 9);
}

TEST(errors_stick_and_point_at_their_header)
{
    expect(framed, INPUT(HI "\4\0\0\0\0\0\0\0" HI), INPUT("hi\n"), UNMUX_BAD_STREAM, 11);
    expect(framed, INPUT(HI "\1\0\0\1\0\0\0\0" HI), INPUT("hi\n"), UNMUX_BAD_PADDING, 11);
    expect((unmux_decoder){.max_frame = 3}, INPUT(HI BOOM HI), INPUT("hi\n"), UNMUX_TOO_LONG, 11);
}

TEST(lengths_are_big_endian)
{
    uint8_t header[UNMUX_HEADER_SIZE];

    unmux_encode_header(header, UNMUX_STDERR, 0x81020304);
    assert_memory_equal(header, "\2\0\0\0\x81\2\3\4", sizeof header);
    expect(framed, INPUT("\1\0\0\0\3\0\0\0hi\n" HI), INPUT("hi\n" HI), UNMUX_CUT_PAYLOAD, 22);
}

TEST(putting_nothing_back_changes_nothing)
{
    unmux_decoder d = framed;
    unmux_input in = INPUT(HI HI);
    unmux_piece piece;

    assert_true(unmux_next(&d, &in, &piece));
    unmux_put_back(&d, &in, &piece, piece.size + 1);
    assert_true(d.offset == 11 && d.remaining == 0 && in.size == 11);
}

_Static_assert(sizeof(unmux_decoder) <= 32, "the manual says how small a decoder is");

#if UNMUX_VERSION_NUMBER < 10100
#error the preprocessor must be able to read the version
#endif

TEST(the_version_is_the_same_as_text_and_as_a_number)
{
    char text[16];

    snprintf(text, sizeof text, "%d.%d.%d", UNMUX_VERSION_NUMBER / 10000,
             UNMUX_VERSION_NUMBER / 100 % 100, UNMUX_VERSION_NUMBER % 100);
    assert_string_equal(text, UNMUX_VERSION);
}
