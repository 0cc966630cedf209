#include "tests/test.h"
#include "unmux_lines.h"

#define T "2026-12-25T16:24:12.138764759Z "
#define U "2026-12-25T16:24:13.000000001Z "
#define EURO "\xe2\x82\xac"
#define BAD "\xef\xbf\xbd"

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
    static uint8_t out[1 << 17], err[1 << 17];

    return (unmux_lines){.out = {.data = out, .capacity = capacity},
                         .err = {.data = err, .capacity = capacity},
                         .timestamps = timestamps,
                         .details = details};
}

static unmux_lines splitting(unmux_lines lines)
{
    lines.split_stamps = true;
    return lines;
}

/* Logs each line once it is whole, and checks its parts on the way. */
static bool join(void *context, const unmux_line *part)
{
    static bytes prefixes[2], texts[2];
    bytes *prefix = &prefixes[part->stream == UNMUX_STDERR];
    bytes *text = &texts[part->stream == UNMUX_STDERR];

    if (part->first) {
        put(cleared(prefix), part->prefix, part->prefix_size);
        cleared(text);
    }
    assert_true(part->first || part->prefix_size == 0);
    assert_int_equal(part->line_prefix_size, prefix->size);
    assert_memory_equal(part->line_prefix, prefix->data, prefix->size);
    assert_true(part->text_size == 0 || (part->text[0] & 0xc0) != 0x80);
    put(text, part->text, part->text_size);
    return !part->last || sink(context, &(unmux_line){.prefix = prefix->data,
                                                      .prefix_size = prefix->size,
                                                      .text = text->data,
                                                      .text_size = text->size,
                                                      .stream = part->stream,
                                                      .first = true,
                                                      .last = true});
}

static void decode(unmux_lines lines, size_t step, unmux_line_sink *to)
{
    unmux_decoder d = {.mode = UNMUX_AUTO};

    cleared(&log);
    for (size_t at = 0; at < wire.size; at += step) {
        unmux_input in = {wire.data + at, step < wire.size - at ? step : wire.size - at};

        assert_int_equal(unmux_drain_lines(&d, &in, NULL, &lines, to, &log), UNMUX_NEED_INPUT);
    }
    assert_true(unmux_finish_lines(&lines, to, &log));
}

static void expect(unmux_lines lines, const char *text)
{
    static const size_t steps[] = {1, 2, 7, 20, 1024, sizeof wire.data};

    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        decode(lines, steps[i], sink);
        assert_text(&log, text);
    }
}

/* The same, and then in buffers that long lines outgrow. Short input is cut at every offset. */
static void expect_in_any_buffer(unmux_lines lines, const char *text)
{
    expect(lines, text);
    for (size_t step = 1; step <= wire.size; step += wire.size < 1000 ? 1 : 1 + step) {
        lines.out.capacity = lines.err.capacity = 90 + step % 37;
        decode(lines, step, join);
        assert_text(&log, text);
    }
}

static void put_repeated(bytes *b, const char *start, const char *unit, int count, const char *end)
{
    put_text(b, start);
    while (count-- > 0)
        put_text(b, unit);
    put_text(b, end);
}

static const char *long_line(const char *start, const char *end)
{
    put_repeated(cleared(&want), start, "a", 16384, end);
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
    decode(with(true, false, 64), 100, sink);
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
    decode(with(false, false, 4), 1, sink);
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

static void expect_one_tty_line(const char *unit, int count, const char *end)
{
    put_repeated(cleared(&wire), T, unit, count, end);
    put_repeated(&wire, T, unit, count, end);
    put_text(&wire, T "b\r\n" U "c\r\n");
    put_repeated(cleared(&want), "1[" T "|", unit, count, end);
    put_repeated(&want, "", unit, count, end);
    put_text(&want, "b\r\n]1[" U "|c\r\n]");
    expect_in_any_buffer(with(true, false, 1 << 17), (const char *)want.data);
}

TEST(a_tty_fragment_that_the_daemon_lengthened_loses_its_repeat)
{
    expect_one_tty_line("a", 16383, BAD);
    expect_one_tty_line(BAD, 16384, "");
    expect_one_tty_line("a", 16384, "20"); /* text that starts as the timestamp does */
    expect_one_tty_line("a", 16384, &U[1]);
    expect_one_tty_line("2026-12-25T16:", 1171, "202");
}

TEST(lengthened_details_lose_their_repeat_too)
{
    put_repeated(cleared(&wire), "k=v ", "a", 16383, BAD "k=v b\r\n");
    put_repeated(cleared(&want), "1[k=v |", "a", 16383, BAD "b\r\n]");
    expect_in_any_buffer(with(false, true, 1 << 16), (const char *)want.data);
}

static void expect_kept(int count, const char *end)
{
    put_repeated(cleared(&wire), T, "a", count, end);
    put_repeated(cleared(&want), "1[" T "|", "a", count, end);
    put_text(&want, "]");
    expect_in_any_buffer(splitting(with(true, false, 1 << 16)), (const char *)want.data);
}

TEST(a_timestamp_where_dockerd_puts_none_stays_as_text)
{
    expect_kept(1, U "s\r\n"); /* as podman stamps a keystroke */
    expect_kept(16383, T "b\r\n");
    expect_kept(16386, U "b\r\n");
    expect_kept(49153, T "b\r\n");
}

TEST(a_new_timestamp_can_stand_for_a_dropped_newline)
{
    put_frame(cleared(&wire), UNMUX_STDOUT, T, 16384, "");
    put_frame(&wire, UNMUX_STDERR, U "e\n", 0, "");
    put_frame(&wire, UNMUX_STDOUT, T "b", 0, "");
    put_frame(&wire, UNMUX_STDOUT, U "c\n", 0, "");
    expect_in_any_buffer(splitting(with(true, false, 1 << 16)),
                         long_line("2[" U "|e\n]1[" T "|", "b]1[" U "|c\n]"));
}

TEST(a_new_timestamp_ends_a_line_only_if_asked)
{
    put_frame(cleared(&wire), UNMUX_STDOUT, T "bye", 0, "");
    put_frame(&wire, UNMUX_STDOUT, U "hello\n", 0, "");
    expect_in_any_buffer(splitting(with(true, false, 128)), "1[" T "|bye]1[" U "|hello\n]");
    expect_in_any_buffer(with(true, false, 128), "1[" T "|byehello\n]");
}

TEST(other_details_start_another_line)
{
    put_frame(cleared(&wire), UNMUX_STDOUT, "task=one ", 16384, "");
    put_frame(&wire, UNMUX_STDERR, "task=one e\n", 0, "");
    put_frame(&wire, UNMUX_STDOUT, "task=two x\n", 0, "");
    put_frame(&wire, UNMUX_STDOUT, "task=one b\n", 0, "");
    expect_in_any_buffer(
        with(false, true, 1 << 16),
        long_line("2[task=one |e\n]1[task=one |", "]1[task=two |x\n]1[task=one |b\n]"));

    put_frame(cleared(&wire), UNMUX_STDOUT, T "k=v a", 0, "");
    put_frame(&wire, UNMUX_STDOUT, U "k=v b", 0, "");
    put_frame(&wire, UNMUX_STDOUT, U "k=vv c\n", 0, "");
    expect_in_any_buffer(with(true, true, 128), "1[" T "k=v |ab]1[" U "k=vv |c\n]");
}

TEST(no_part_ends_inside_a_character)
{
    static const char *const units[] = {EURO, "\xc3\xa9", "a\xf0\x9f\x90\xb3"};

    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        put_repeated(cleared(&want), "", units[i], 100, "\n");
        put_frame(cleared(&wire), UNMUX_STDOUT, (const char *)want.data, 0, "");
        put_repeated(cleared(&want), "1[|", units[i], 100, "\n]");
        for (size_t step = 1; step <= wire.size; step++) {
            decode(with(false, false, step % 2 ? 64 : 4), step, join);
            assert_text(&log, (const char *)want.data);
        }
    }
}

TEST(a_character_survives_a_repeated_prefix_and_stderr_inside_it)
{
    put_frame(cleared(&wire), UNMUX_STDOUT, T, 200, "\xe2");
    put_frame(&wire, UNMUX_STDERR, T "e\n", 0, "");
    put_frame(&wire, UNMUX_STDOUT, T "\x82\xac\n", 0, "");
    put_repeated(cleared(&want), "2[" T "|e\n]1[" T "|", "a", 200, EURO "\n]");
    expect_in_any_buffer(with(true, false, 1 << 16), (const char *)want.data);
}

static bool refuse(void *context, const unmux_line *line)
{
    (void)context;
    (void)line;
    return false;
}

TEST(a_prompt_can_be_had_now_and_the_rest_of_its_line_later)
{
    unmux_decoder d = {0};
    unmux_lines lines = splitting(with(true, false, 128));

    put_frame(cleared(&wire), UNMUX_STDOUT, T "Password: \xe2\x82", 0, "");
    put_frame(&wire, UNMUX_STDERR, T "50%", 0, "");
    const size_t silence = wire.size + 20; /* in the next prefix */
    put_frame(&wire, UNMUX_STDOUT, T "\xac\n", 0, "");

    unmux_drain_lines(&d, &(unmux_input){wire.data, silence}, NULL, &lines, sink, cleared(&log));
    assert_true(!unmux_flush_lines(&lines, refuse, NULL));
    assert_true(unmux_flush_lines(&lines, sink, &log));
    assert_true(unmux_flush_lines(&lines, refuse, NULL));
    assert_text(&log, "1[" T "|Password: >2[" T "|50%>");
    unmux_drain_lines(&d, &(unmux_input){wire.data + silence, wire.size - silence}, NULL, &lines,
                      sink, cleared(&log));
    assert_true(unmux_finish_lines(&lines, sink, &log));
    assert_text(&log, "1<|" EURO "\n]2<|]");
}

/* Read backwards, the length would be 3, and the frame after it would show. */
TEST(a_length_is_read_in_wire_order)
{
    unmux_lines lines = with(false, false, 100);
    unmux_decoder d = {0};
    unmux_input in = INPUT("\1\0\0\0\3\0\0\0hi\n" HI);

    assert_int_equal(unmux_drain_lines(&d, &in, NULL, &lines, sink, &log), UNMUX_NEED_INPUT);
    assert_int_equal(d.remaining, 0x03000000 - 14);
}
