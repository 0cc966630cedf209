/* The rest of the split is compared with the plain decoder in fuzz/targets/split.c. */
#include "tests/test.h"
#include "unmux_split.h"

TEST(the_decoder_knows_the_stream_of_the_last_frame)
{
    static bytes wire;
    static uint8_t copied[4096];

    for (size_t length = 0; length < 300; length++) {
        for (size_t bad = 0; bad < 300; bad += 299) {
            unmux_decoder d = {0};
            unmux_output out = {copied, 0, sizeof copied};
            unmux_splitter s = {.out = &out, .err = &out, .path = unmux_fastest_path()};

            put_frame(cleared(&wire), UNMUX_STDOUT, "first", 0, "");
            put_frame(&wire, UNMUX_STDERR, "", length, "");
            for (size_t i = 0; i < bad; i++)
                put_text(&wire, "x");
            unmux_input in = input_of(&wire);
            assert_int_equal(unmux_split(&d, &in, &s), bad ? UNMUX_FAILED : UNMUX_NEED_INPUT);
            assert_int_equal(d.stream, UNMUX_STDERR);
        }
    }
}

/* Read backwards, the second length would be 3, and the frames after it would show. */
TEST(a_length_is_read_in_wire_order)
{
    uint8_t copied[100];
    unmux_output out = {copied, 0, sizeof copied};
    unmux_splitter s = {.out = &out, .err = &out, .path = unmux_fastest_path()};
    unmux_decoder d = {0};
    unmux_input in = INPUT(HI "\1\0\0\0\3\0\0\0hi\n" HI HI HI);

    assert_int_equal(unmux_split(&d, &in, &s), UNMUX_NEED_INPUT);
    assert_int_equal(d.remaining, 0x03000000 - 36);
    assert_int_equal(out.size, 3 + 36);
}
