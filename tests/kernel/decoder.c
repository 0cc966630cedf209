#include <stdio.h>

#include "fuzz/model/guard.h"
#include "tests/test.h"

static bytes wire, out, err, message;

/* Decodes in reads of `step` bytes, each against a guard page. */
static unmux_error decode(unmux_decoder *d, unmux_input all, size_t step)
{
    bytes *const outputs[] = {&out, cleared(&out), cleared(&err), cleared(&message)};

    for (size_t at = 0; at < all.size; at += step) {
        const size_t size = step < all.size - at ? step : all.size - at;
        uint8_t *read = memcpy(guard_alloc(size), all.data + at, size);
        unmux_input in = {read, size};

        for (unmux_piece piece; unmux_next(d, &in, &piece);)
            put(outputs[piece.stream], piece.data, piece.size);
        guard_free(read, size);
    }
    return unmux_finish(d);
}

/* The result must be the same for every size of read. */
static void expect(unmux_decoder start, unmux_input all, const char *text, unmux_error verdict,
                   uint64_t offset)
{
    for (size_t step = 1; step <= all.size + 1; step++) {
        unmux_decoder d = start;

        assert_int_equal(decode(&d, all, step), verdict);
        assert_int_equal(d.offset, offset);
        assert_text(&out, text);
    }
}

static const unmux_decoder framed, raw = {.mode = UNMUX_RAW}, automatic = {.mode = UNMUX_AUTO};

TEST(state_fits_in_32_bytes)
{
    assert_true(sizeof(unmux_decoder) <= 32);
}

TEST(frames_survive_a_cut_at_every_offset)
{
    expect(framed, INPUT(HI HI), "hi\nhi\n", UNMUX_OK, 22);
    expect(automatic, INPUT(HI HI), "hi\nhi\n", UNMUX_OK, 22);
}

TEST(tty_output_is_unchanged_in_auto_mode_and_malformed_when_framed)
{
    expect(automatic, INPUT("hello world\r\n"), "hello world\r\n", UNMUX_OK, 13);
    expect(automatic, INPUT("123"), "123", UNMUX_OK, 3);
    expect(framed, INPUT("hello world\r\n"), "", UNMUX_BAD_STREAM, 0);
}

TEST(tty_output_is_delivered_at_once)
{
    unmux_decoder d = automatic;
    unmux_input in = INPUT("50%\r");
    unmux_piece piece;

    assert_true(unmux_next(&d, &in, &piece));
    assert_int_equal(piece.size, 4);
}

TEST(auto_mode_loses_none_of_the_bytes_that_it_held)
{
    for (size_t step = 1; step <= 5; step++) {
        unmux_decoder d = automatic;

        assert_int_equal(decode(&d, INPUT("\2\0\0xy"), step), UNMUX_OK);
        assert_int_equal(out.size, 5);
        assert_memory_equal(out.data, "\2\0\0xy", 5);
    }
}

TEST(auto_mode_decides_once)
{
    expect(automatic, INPUT(""), "", UNMUX_OK, 0);
    expect(automatic, INPUT("\2\0"), "", UNMUX_CUT_HEADER, 2);
    expect(automatic, INPUT(HI "hello"), "hi\n", UNMUX_BAD_STREAM, 11);
}

TEST(raw_mode_passes_a_lookalike_through)
{
    unmux_decoder d = raw;

    assert_int_equal(decode(&d, INPUT(HI), 4), UNMUX_OK);
    assert_int_equal(out.size, 11);
    assert_memory_equal(out.data, HI, 11);
}

TEST(a_lying_length_gives_its_bytes_and_then_a_cut)
{
    expect(framed, INPUT("\1\0\0\0\xff\xff\xff\xffx"), "x", UNMUX_CUT_PAYLOAD, 9);
}

TEST(a_daemon_error_is_a_stream_of_its_own)
{
    expect(framed, INPUT(HI BOOM HI), "hi\nhi\n", UNMUX_OK, 35);
    assert_text(&message, "boom\n");
}

TEST(a_cut_stream_is_not_clean)
{
    expect(framed, INPUT("\1\0\0\0\0\0\0\3hi"), "hi", UNMUX_CUT_PAYLOAD, 10);
    expect(framed, INPUT("\1\0\0\0\0\0\0\3"), "", UNMUX_CUT_PAYLOAD, 8);
    expect(framed, INPUT("\1\0\0"), "", UNMUX_CUT_HEADER, 3);
}

TEST(an_empty_frame_is_one_empty_piece_and_not_the_end)
{
    unmux_decoder d = framed;
    unmux_input in = INPUT("\1\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0" HI);
    unmux_piece piece;

    expect(framed, in, "hi\n", UNMUX_OK, 27);
    assert_true(unmux_next(&d, &in, &piece));
    assert_true(piece.size == 0 && piece.first && piece.last);
    assert_int_equal(d.offset, 8);
}

TEST(stderr_inside_a_character_leaves_it_whole)
{
    expect(framed, INPUT("\1\0\0\0\0\0\0\1\xc3\2\0\0\0\0\0\0\2e\n\1\0\0\0\0\0\0\2\xa9\n"),
           "\xc3\xa9\n", UNMUX_OK, 29);
    assert_text(&err, "e\n");
}

TEST(pieces_mark_where_a_frame_starts_and_ends)
{
    unmux_decoder d = framed;
    unmux_piece piece;

    put_frame(cleared(&wire), UNMUX_STDOUT, "", 2000, "");
    assert_true(unmux_next(&d, &(unmux_input){wire.data, 1024}, &piece));
    assert_true(piece.first && !piece.last && piece.size == 1016 && piece.data == wire.data + 8);
    assert_true(unmux_next(&d, &(unmux_input){wire.data + 1024, 984}, &piece));
    assert_true(!piece.first && piece.last && piece.size == 984);
}

TEST(errors_stick_and_point_at_their_header)
{
    expect(framed, INPUT(HI "\4\0\0\0\0\0\0\0" HI), "hi\n", UNMUX_BAD_STREAM, 11);
    expect(framed, INPUT(HI "\1\0\0\1\0\0\0\0" HI), "hi\n", UNMUX_BAD_PADDING, 11);
    expect((unmux_decoder){.max_frame = 3}, INPUT(HI BOOM HI), "hi\n", UNMUX_TOO_LONG, 11);
}

TEST(putting_nothing_back_changes_nothing)
{
    const unmux_input inputs[] = {INPUT(HI HI), INPUT("\1\0\0\0\0\0\0\0" HI), INPUT("\1\0tty"),
                                  INPUT("\1\0\0\0\0\0\0\7cut")};

    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        unmux_decoder d = {.mode = UNMUX_AUTO}, before;
        unmux_input in = inputs[i];

        for (unmux_piece piece; unmux_next(&d, &in, &piece);) {
            const unmux_input rest = in;

            memcpy(&before, &d, sizeof d);
            unmux_put_back(&d, &in, &piece, piece.size);
            unmux_put_back(&d, &in, &piece, piece.size + 1);
            assert_memory_equal(&d, &before, sizeof d);
            assert_true(in.data == rest.data && in.size == rest.size);
        }
    }
}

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

TEST(headers_are_big_endian)
{
    uint8_t header[UNMUX_HEADER_SIZE];

    unmux_encode_header(header, UNMUX_STDERR, 0x81020304);
    assert_memory_equal(header, "\2\0\0\0\x81\2\3\4", sizeof header);
}

/* Read backwards, the second length would be 3, and the frame after it would show. */
TEST(a_length_is_read_in_wire_order)
{
    for (size_t step = 1; step <= 33; step++) {
        unmux_decoder d = framed;

        assert_int_equal(decode(&d, INPUT(HI "\1\0\0\0\3\0\0\0hi\n" HI), step), UNMUX_CUT_PAYLOAD);
        assert_int_equal(d.remaining, 0x03000000 - 14);
    }
}
