#include "tests/test.h"
#include "unmux_lines.h"

#define T "2026-12-25T16:24:12.138764759Z "

static bytes wire, log, want;
static const uint8_t *last_text;
static size_t offered;

/* Logs a whole line as `1[prefix|text]`. A part has `<` or `>` where the line goes on. */
static bool sink(void *context, const unmux_line *line)
{
    put(context, &"0123"[line->stream], 1);
    put_text(context, line->first ? "[" : "<");
    put(context, line->prefix, line->prefix_size);
    put_text(context, "|");
    put(context, line->text, line->text_size);
    put_text(context, line->last ? "]" : ">");
    last_text = line->text;
    offered++;
    return true;
}

static unmux_lines with(bool timestamps, bool details, size_t capacity)
{
    static uint8_t out[1 << 16], err[1 << 16];

    return (unmux_lines){{.data = out, .capacity = capacity},
                         {.data = err, .capacity = capacity},
                         timestamps,
                         details};
}

static void decode(unmux_lines lines, size_t step)
{
    unmux_decoder d = {.mode = UNMUX_AUTO};

    cleared(&log);
    for (size_t at = 0; at < wire.size; at += step) {
        unmux_input in = {wire.data + at, step < wire.size - at ? step : wire.size - at};

        assert_int_equal(unmux_drain_lines(&d, &in, NULL, &lines, sink, &log), UNMUX_NEED_INPUT);
    }
    assert_true(unmux_finish_lines(&lines, sink, &log));
}

static void expect(unmux_lines lines, const char *text)
{
    static const size_t steps[] = {1, 2, 7, 20, 1024, sizeof wire.data};

    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        decode(lines, steps[i]);
        assert_text(&log, text);
    }
}

static const char *long_line(const char *start, const char *end)
{
    put_text(cleared(&want), start);
    for (int i = 0; i < 16384; i++)
        put_text(&want, "a");
    put_text(&want, end);
    return (const char *)want.data;
}

TEST(lines_are_joined_separated_and_kept_apart_by_stream)
{
    put_frame(cleared(&wire), UNMUX_STDOUT, "one\ntwo\n\xc3", 0, "");
    put_frame(&wire, UNMUX_STDERR, "e\n", 0, "");
    put_frame(&wire, UNMUX_STDIN, "\xa9\nend", 0, "");
    expect(with(false, false, 8), "1[|one\n]1[|two\n]2[|e\n]1[|\xc3\xa9\n]1[|end]");
}

TEST(a_line_within_one_piece_is_not_copied)
{
    put_frame(cleared(&wire), UNMUX_STDOUT, T "hi\n", 0, "");
    decode(with(true, false, 64), 100);
    assert_true(last_text == wire.data + UNMUX_HEADER_SIZE + strlen(T));
}

TEST(a_cut_line_has_one_timestamp_only_if_they_were_promised)
{
    put_frame(cleared(&wire), UNMUX_STDOUT, T, 16384, "");
    put_frame(&wire, UNMUX_STDOUT, T "b\n", 0, "");
    expect(with(true, false, 1 << 16), long_line("1[" T "|", "b\n]"));
    expect(with(false, false, 1 << 16), long_line("1[|" T, T "b\n]"));
}

TEST(a_cut_tty_line_has_one_timestamp)
{
    put_text(cleared(&wire), long_line(T, T "b\r\n" T "c"));
    expect(with(true, false, 1 << 16), long_line("1[" T "|", "b\r\n]1[" T "|c]"));
}

TEST(every_form_of_prefix_is_given_apart)
{
    put_frame(cleared(&wire), UNMUX_STDOUT, "2026-01-02T03:04:05Z  a\n", 0, "");
    put_frame(&wire, UNMUX_STDOUT, "2026-01-02T03:04:05.123456789-07:00 k=%C3+v,l= b", 0, "");
    put_frame(&wire, UNMUX_STDOUT, "2026-01-02T03:04:06+01:00 k=%C3+v,l=  c\n", 0, "");
    expect(with(true, true, 128), "1[2026-01-02T03:04:05Z  |a\n]"
                                  "1[2026-01-02T03:04:05.123456789-07:00 k=%C3+v,l= |b c\n]");
}

TEST(text_that_lacks_the_promised_prefix_is_kept_whole)
{
    put_frame(cleared(&wire), UNMUX_STDOUT, "hello ", 0, "");
    put_frame(&wire, UNMUX_STDOUT, "2026-01-02", 0, "");
    put_frame(&wire, UNMUX_STDOUT, "T03:04:05Z x\n", 0, "");
    expect(with(true, false, 64), "1[|hello 2026-01-02T03:04:05Z x\n]");
    expect(with(false, true, 64), "1[|hello 2026-01-02T03:04:05Z x\n]");
}

TEST(a_line_longer_than_the_buffer_comes_in_marked_parts)
{
    put_frame(cleared(&wire), UNMUX_STDOUT, "0123456789\n", 0, "");
    decode(with(false, false, 4), 1);
    assert_text(&log, "1[|0123>1<|4567>1<|89\n]");
}

TEST(lines_that_share_a_frame_each_cost_the_budget)
{
    unmux_decoder d = {0};
    unmux_lines lines = with(false, false, 8);

    put_frame(cleared(&wire), UNMUX_STDOUT, "\n\n\n\n\n\n\n", 0, "");
    unmux_input in = input_of(&wire);
    offered = 0;
    assert_int_equal(unmux_drain_lines(&d, &in, &(unmux_budget){100, 3}, &lines, sink, &log),
                     UNMUX_YIELDED);
    assert_int_equal(offered, 3);
    assert_int_equal(in.size, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_joined_separated_and_kept_apart_by_stream),
        cmocka_unit_test(a_line_within_one_piece_is_not_copied),
        cmocka_unit_test(a_cut_line_has_one_timestamp_only_if_they_were_promised),
        cmocka_unit_test(a_cut_tty_line_has_one_timestamp),
        cmocka_unit_test(every_form_of_prefix_is_given_apart),
        cmocka_unit_test(text_that_lacks_the_promised_prefix_is_kept_whole),
        cmocka_unit_test(a_line_longer_than_the_buffer_comes_in_marked_parts),
        cmocka_unit_test(lines_that_share_a_frame_each_cost_the_budget),
    };

    return cmocka_run_group_tests_name("lines", tests, NULL, NULL);
}
