/* `make test-cross` also runs this on emulated processors that lack AVX2, or whose system does not
 * save its registers. fuzz/targets/split.c checks the rest of the split. */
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
