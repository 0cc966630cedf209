/* The choice of the split's path. `make test-cross` also runs this on emulated processors that
 * lack AVX2, or whose system does not save its registers. */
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

TEST(the_portable_path_runs_on_any_processor)
{
    static bytes wire;
    uint8_t copied[2000];
    unmux_output out = {copied, 0, sizeof copied};
    unmux_splitter s = {.out = &out, .err = &out, .path = UNMUX_PORTABLE};
    unmux_decoder d = {0};

    for (int i = 0; i < 10; i++)
        put_frame(&wire, UNMUX_STDOUT, "", 100, "");
    unmux_input in = input_of(&wire);
    assert_int_equal(unmux_split(&d, &in, &s), UNMUX_NEED_INPUT);
    assert_int_equal(out.size, 1000);
}
