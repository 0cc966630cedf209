#include "corpus/gen.h"
#include "tests/test.h"
#include "unmux_drain.h"

static bytes wire, out;
static size_t pieces, room;

static size_t sink(void *context, const unmux_piece *piece)
{
    const size_t taken = piece->size < room ? piece->size : room;

    pieces++;
    room -= taken;
    put(context, piece->data, taken);
    return taken;
}

static unmux_status drain(unmux_decoder *d, unmux_input *in, unmux_budget *budget, size_t sink_room)
{
    pieces = 0;
    room = sink_room;
    return unmux_drain(d, in, budget, sink, &out);
}

static unmux_input one_byte_lines(void)
{
    cleared(&out);
    cleared(&wire);
    for (int i = 0; i < 100000; i++)
        put_frame(&wire, UNMUX_STDOUT, "\n", 0, "");
    return input_of(&wire);
}

TEST(no_turn_exceeds_its_budget_on_any_workload)
{
    for (gen_workload workload = 0; workload < GEN_DAMAGED; workload++) {
        unmux_decoder d = {.mode = UNMUX_AUTO};
        unmux_input in = {wire.data, gen_fill(wire.data, workload, 500000, 1)};

        cleared(&out);
        while (in.size > 0) {
            const size_t before = in.size;
            const unmux_status status = drain(&d, &in, &(unmux_budget){4096, 32}, SIZE_MAX);

            assert_true(before - in.size <= 4096 && pieces <= 32);
            assert_int_equal(status, in.size > 0 ? UNMUX_YIELDED : UNMUX_NEED_INPUT);
            assert_true(in.size == 0 || before - in.size == 4096 || pieces == 32);
        }
        assert_int_equal(unmux_finish(&d), UNMUX_OK);
    }
}

TEST(a_spent_budget_does_nothing)
{
    unmux_decoder d = {0};
    unmux_input in = INPUT(HI);

    assert_int_equal(drain(&d, &in, &(unmux_budget){0, 1}, SIZE_MAX), UNMUX_YIELDED);
    assert_int_equal(drain(&d, &in, &(unmux_budget){1, 0}, SIZE_MAX), UNMUX_YIELDED);
    assert_int_equal(d.offset, 0);
}

TEST(with_no_budget_one_call_offers_each_frame_once)
{
    unmux_input in = one_byte_lines();

    assert_int_equal(drain(&(unmux_decoder){0}, &in, NULL, SIZE_MAX), UNMUX_NEED_INPUT);
    assert_int_equal(pieces, 100000);
    assert_int_equal(out.size, 100000);
}

TEST(a_sink_that_refuses_stops_consumption_and_loses_nothing)
{
    unmux_decoder d = {0};
    unmux_input in = one_byte_lines();

    for (int i = 0; i < 3; i++) {
        assert_int_equal(drain(&d, &in, NULL, 0), UNMUX_BLOCKED);
        assert_int_equal(pieces, 1);
        assert_int_equal(d.offset, UNMUX_HEADER_SIZE);
    }
    while (drain(&d, &in, NULL, 7) == UNMUX_BLOCKED)
        assert_int_equal(pieces, 8);
    assert_int_equal(out.size, 100000);
    assert_int_equal(unmux_finish(&d), UNMUX_OK);
}

TEST(the_rest_of_a_piece_is_offered_again)
{
    unmux_decoder d = {0};
    unmux_input in = INPUT(HI HI "x");

    cleared(&out);
    assert_int_equal(drain(&d, &in, NULL, 4), UNMUX_BLOCKED);
    assert_text(&out, "hi\nh");
    assert_int_equal(drain(&d, &in, NULL, 4), UNMUX_FAILED);
    assert_text(&out, "hi\nhi\n");
}

static size_t return_error(void *error, const unmux_piece *piece)
{
    (void)piece;
    pieces++;
    return (size_t) * (int *)error;
}

TEST(a_sink_that_fails_takes_nothing_and_stops_the_drain)
{
    for (int error = -1; error > -200; error -= 31) {
        unmux_decoder d = {0};
        unmux_input in = INPUT(HI HI);

        pieces = 0;
        assert_int_equal(unmux_drain(&d, &in, NULL, return_error, &error), UNMUX_FAILED);
        assert_true(pieces == 1 && d.error == UNMUX_OK);
        cleared(&out);
        assert_int_equal(drain(&d, &in, NULL, SIZE_MAX), UNMUX_NEED_INPUT);
        assert_text(&out, "hi\nhi\n");
    }
}
