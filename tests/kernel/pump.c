/* Examples of what the header says. fuzz/targets/pump.c checks the rest: feeds, budgets, buffers,
 * and sinks that are full or fail. */
#include "tests/test.h"
#include "unmux_pump.h"

#define PART "\1\0\0\0\0\0\0\4part"
#define LONGEST_STAMP "2026-01-02T03:04:05.123456789+01:00 "

static uint8_t out_line[sizeof LONGEST_STAMP - 1], err_line[sizeof out_line];
static unmux_input unread;
static ptrdiff_t last_result; /* what a read returns once that is gone */
static bytes out;

static ptrdiff_t receive(void *context, uint8_t *buffer, size_t size)
{
    const size_t got = MIN(size, unread.size);

    (void)context;
    memcpy(buffer, unread.data, got);
    unread = (unmux_input){unread.data + got, unread.size - got};
    return got > 0 ? (ptrdiff_t)got : last_result;
}

static bool take_line(void *context, const unmux_line *line)
{
    put(context, line->text, line->text_size);
    return true;
}

static unmux_connection start(unmux_input input, ptrdiff_t then)
{
    static uint8_t buffer[5];

    unread = input;
    last_result = then;
    return (unmux_connection){.read = receive,
                              .line_sink = take_line,
                              .context = cleared(&out),
                              .buffer = buffer,
                              .capacity = sizeof buffer,
                              .lines.out = {.data = out_line, .capacity = sizeof out_line},
                              .lines.err = {.data = err_line, .capacity = sizeof err_line}};
}

static void expect(unmux_connection c, const char *text, unmux_action why)
{
    assert_int_equal(unmux_pump(&c, NULL), why);
    assert_int_equal(unmux_pump(&c, NULL), why);
    assert_text(&out, text);
}

TEST(each_ending_is_named_and_loses_nothing_that_came_before)
{
    expect(start(INPUT(HI PART), UNMUX_WOULD_BLOCK), "hi\n", UNMUX_WAIT_FOR_INPUT);
    expect(start(INPUT(HI PART), 0), "hi\npart", UNMUX_CLOSE_CLEAN);
    expect(start(INPUT(BOOM HI PART), 0), "boom\nhi\npart", UNMUX_CLOSE_DAEMON_ERROR);
    expect(start(INPUT(HI PART "\1\0"), 0), "hi\npart", UNMUX_CLOSE_TRUNCATED);
    expect(start(INPUT(HI PART), -1), "hi\npart", UNMUX_CLOSE_READ_ERROR);
    expect(start(INPUT(HI PART "x" HI), 0), "hi\npart", UNMUX_CLOSE_MALFORMED);
}

TEST(of_several_reasons_the_gravest_is_given)
{
    expect(start(INPUT(BOOM "\1"), 0), "boom\n", UNMUX_CLOSE_TRUNCATED);
    expect(start(INPUT(BOOM "\1"), -104), "boom\n", UNMUX_CLOSE_READ_ERROR);
    expect(start(INPUT(BOOM "x"), -1), "boom\n", UNMUX_CLOSE_MALFORMED);
}

TEST(a_connection_needs_a_sink)
{
    unmux_connection c = start(INPUT(HI), 0);

    c.line_sink = NULL;
    expect(c, "", UNMUX_CLOSE_BAD_SETUP);
}

static unmux_connection with_lines(unmux_input input, unmux_lines lines, size_t capacity)
{
    unmux_connection c = start(input, 0);

    c.lines = lines;
    c.lines.out = (unmux_line_buffer){.data = out_line, .capacity = capacity};
    c.lines.err = (unmux_line_buffer){.data = err_line, .capacity = capacity};
    return c;
}

TEST(only_prefixes_need_line_buffers_and_those_must_hold_the_longest_timestamp)
{
    const unmux_input stamped_hi = INPUT("\1\0\0\0\0\0\0\47" LONGEST_STAMP "hi\n");
    const unmux_lines stamped = {.timestamps = true};

    expect(with_lines(INPUT(HI HI), (unmux_lines){0}, 0), "hi\nhi\n", UNMUX_CLOSE_CLEAN);
    expect(with_lines(INPUT(HI), (unmux_lines){.details = true}, 0), "", UNMUX_CLOSE_BAD_SETUP);
    expect(with_lines(stamped_hi, stamped, 0), "", UNMUX_CLOSE_BAD_SETUP);
    expect(with_lines(stamped_hi, stamped, 35), "", UNMUX_CLOSE_BAD_SETUP);
    expect(with_lines(stamped_hi, stamped, 36), "hi\n", UNMUX_CLOSE_CLEAN);
}

/* A serve function that returns the pump's action as it is then neither stalls nor spins. */
TEST(actions_have_the_values_of_the_statuses_that_they_match)
{
    assert_int_equal(UNMUX_WAIT_FOR_INPUT, UNMUX_NEED_INPUT);
    assert_int_equal(UNMUX_CALL_AGAIN, UNMUX_YIELDED);
    assert_int_equal(UNMUX_WAIT_FOR_SINK, UNMUX_BLOCKED);
}
