/* fuzz/targets/drain.c checks the rest, on streams too short to show this. */
#include "tests/test.h"
#include "unmux_drain.h"

static size_t count_piece(void *count, const unmux_piece *piece)
{
    ++*(size_t *)count;
    return piece->size;
}

TEST(with_no_budget_one_call_offers_each_frame_once)
{
    static const uint8_t empty_frames[100000 * UNMUX_HEADER_SIZE];
    unmux_decoder d = {0};
    unmux_input in = {empty_frames, sizeof empty_frames};
    size_t count = 0;

    assert_int_equal(unmux_drain(&d, &in, NULL, count_piece, &count), UNMUX_NEED_INPUT);
    assert_int_equal(count, 100000);
}
