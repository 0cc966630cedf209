/* fuzz/targets/split.c checks the rest. `make test-cross` also runs this on emulated processors
 * that lack AVX2, or whose system does not save its registers. */
#include "tests/test.h"
#include "unmux_split.h"

TEST(the_fastest_path_is_avx2_just_where_that_can_be_used)
{
#ifdef __x86_64__
    const bool avx2 = __builtin_cpu_supports("avx2");
#else
    const bool avx2 = false;
#endif

    assert_int_equal(unmux_fastest_path(), avx2 ? UNMUX_AVX2 : UNMUX_PORTABLE);
}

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
