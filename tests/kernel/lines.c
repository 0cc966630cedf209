/* Examples of what the header says. fuzz/targets/lines.c checks the rest: small buffers, flushes,
 * budgets and refusals. */
#include <stdlib.h>

#include "tests/test.h"
#include "unmux_lines.h"

#define T "2026-12-25T16:24:12.138764759Z "
#define U "2026-12-25T16:24:13.000000001Z "
#define BAD "\xef\xbf\xbd"

/* Each of these starts a frame. Input with none is a TTY's. */
#define OUT "\1"
#define ERR "\2"

static const unmux_lines plain;
static const unmux_lines stamped = {.timestamps = true};
static const unmux_lines splitting = {.timestamps = true, .split_stamps = true};
static const unmux_lines detailed = {.details = true};
static const unmux_lines both = {.timestamps = true, .details = true};

/* In the tests' strings, {3 ab} stands for ababab. */
static char *expand(bytes *b, const char *text)
{
    for (cleared(b); *text; text++) {
        if (*text != '{') {
            put(b, text, 1);
            continue;
        }
        const char *unit = strchr(text, ' ') + 1;
        const long count = strtol(text + 1, NULL, 10);

        text = strchr(unit, '}');
        for (long i = 0; i < count; i++)
            put(b, unit, (size_t)(text - unit));
    }
    return (char *)b->data;
}

static void write_wire(bytes *wire, const char *text)
{
    for (cleared(wire); *text == *OUT || *text == *ERR;) {
        const size_t length = strcspn(text + 1, OUT ERR);
        uint8_t header[UNMUX_HEADER_SIZE];

        unmux_encode_header(header, (unmux_stream)*text, (uint32_t)length);
        put(wire, header, sizeof header);
        put(wire, text + 1, length);
        text += 1 + length;
    }
    put_text(wire, text);
}

/* Logs a line as `1[prefix|text]`. */
static bool sink(void *log, const unmux_line *line)
{
    assert_true(line->first && line->last);
    put_text(log, line->stream == UNMUX_STDERR ? "2[" : "1[");
    put(log, line->prefix, line->prefix_size);
    put_text(log, "|");
    put(log, line->text, line->text_size);
    put_text(log, "]");
    return true;
}

static void expect(unmux_lines start, const char *input, const char *output)
{
    static bytes text, wire, log, out, err;

    write_wire(&wire, expand(&text, input));
    expand(&text, output);
    start.out = (unmux_line_buffer){.data = out.data, .capacity = sizeof out.data};
    start.err = (unmux_line_buffer){.data = err.data, .capacity = sizeof err.data};
    for (size_t step = 1; step < 4 * wire.size; step += 1 + step) {
        unmux_decoder d = {.mode = UNMUX_AUTO};
        unmux_lines lines = start;

        cleared(&log);
        for (size_t at = 0; at < wire.size; at += step) {
            unmux_input in = {wire.data + at, MIN(step, wire.size - at)};

            unmux_drain_lines(&d, &in, NULL, &lines, sink, &log);
        }
        assert_true(unmux_finish_lines(&lines, sink, &log));
        assert_text(&log, (char *)text.data);
    }
}

TEST(lines_are_joined_separated_and_kept_apart_by_stream)
{
    expect(plain, OUT "one\ntwo\n\xc3" ERR "e\n" OUT "\xa9\nend",
           "1[|one\n]1[|two\n]2[|e\n]1[|\xc3\xa9\n]1[|end]");
}

TEST(a_cut_line_has_one_timestamp_only_if_they_were_promised)
{
    expect(stamped, OUT T "{16384 a}" OUT T "b\n", "1[" T "|{16384 a}b\n]");
    expect(plain, OUT T "{16384 a}" OUT T "b\n", "1[|" T "{16384 a}" T "b\n]");
    expect(stamped, T "{16384 a}" T "b\r\n" T "c", "1[" T "|{16384 a}b\r\n]1[" T "|c]");
}

TEST(every_form_of_prefix_is_given_apart)
{
    expect(both, OUT "2026-01-02T03:04:05Z  a\n", "1[2026-01-02T03:04:05Z  |a\n]");
    expect(both, OUT "2026-01-02T03:04:05.12-07:00 k=%C3+v,l=  b\n",
           "1[2026-01-02T03:04:05.12-07:00 k=%C3+v,l= | b\n]");
}

TEST(text_that_lacks_the_promised_prefix_is_kept_whole)
{
    expect(stamped, OUT "2026-01-02" OUT "T03:04:05Z x\n", "1[|2026-01-02T03:04:05Z x\n]");
    expect(detailed, OUT "hello x\n", "1[|hello x\n]");
}

TEST(a_tty_fragment_that_the_daemon_lengthened_loses_its_repeat)
{
    expect(stamped, T "{16383 a}" BAD T "b\r\n", "1[" T "|{16383 a}" BAD "b\r\n]");
    expect(stamped, T "{16384 " BAD "}" T "b\r\n", "1[" T "|{16384 " BAD "}b\r\n]");
    expect(detailed, "k=v {16383 a}" BAD "k=v b\r\n", "1[k=v |{16383 a}" BAD "b\r\n]");

    /* Text that starts as the timestamp does. */
    expect(stamped, T "{16384 a}20" T "b\r\n", "1[" T "|{16384 a}20b\r\n]");
    expect(stamped, T "{1171 2026-12-25T16:}202" T "b", "1[" T "|{1171 2026-12-25T16:}202b]");
}

TEST(a_timestamp_where_dockerd_puts_none_stays_as_text)
{
    expect(splitting, T "a" U "s\r\n", "1[" T "|a" U "s\r\n]"); /* as podman stamps a keystroke */
    expect(splitting, T "{16383 a}" T "b\r\n", "1[" T "|{16383 a}" T "b\r\n]");
    expect(splitting, T "{16386 a}" U "b\r\n", "1[" T "|{16386 a}" U "b\r\n]");
    expect(splitting, T "{49153 a}" T "b\r\n", "1[" T "|{49153 a}" T "b\r\n]");
}

TEST(a_new_timestamp_ends_a_line_only_if_asked)
{
    expect(stamped, OUT T "bye" OUT U "hello\n", "1[" T "|byehello\n]");
    expect(splitting, OUT T "a" ERR U "e\n" OUT T "b" OUT U "c\n",
           "2[" U "|e\n]1[" T "|ab]1[" U "|c\n]");
}

TEST(other_details_start_another_line)
{
    expect(detailed, OUT "task=one a" OUT "task=two x\n" OUT "task=one b\n",
           "1[task=one |a]1[task=two |x\n]1[task=one |b\n]");
    expect(both, OUT T "k=v a" OUT U "k=v b" OUT U "k=vv c\n", "1[" T "k=v |ab]1[" U "k=vv |c\n]");
}

/* Read backwards, the length would be 3, and the frame after it would show. */
TEST(a_length_is_read_in_wire_order)
{
    static bytes log;
    uint8_t room[100];
    unmux_lines lines = {.out = {.data = room, .capacity = sizeof room}};
    unmux_decoder d = {0};
    unmux_input in = INPUT("\1\0\0\0\3\0\0\0hi\n" HI);

    assert_int_equal(unmux_drain_lines(&d, &in, NULL, &lines, sink, &log), UNMUX_NEED_INPUT);
    assert_int_equal(d.remaining, 0x03000000 - 14);
}
