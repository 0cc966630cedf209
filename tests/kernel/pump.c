#include "tests/test.h"
#include "unmux_pump.h"

#define PART "\1\0\0\0\0\0\0\4part"
#define LONGEST_STAMP "2026-01-02T03:04:05.123456789+01:00 "
#define STAMPED_HI "\1\0\0\0\0\0\0\47" LONGEST_STAMP "hi\n"

static struct {
    unmux_input unread;
    ptrdiff_t then; /* what a read returns once that is gone */
    size_t reads, largest, ends;
    size_t room, offers;
    bool broken;
} host;
static unmux_connection c;
static bytes out;

static ptrdiff_t receive(void *context, uint8_t *buffer, size_t size)
{
    (void)context;
    host.reads++;
    host.largest = size > host.largest ? size : host.largest;
    if (host.unread.size == 0) {
        host.ends += host.then != UNMUX_WOULD_BLOCK;
        return host.then;
    }
    size = size < host.unread.size ? size : host.unread.size;
    memcpy(buffer, host.unread.data, size);
    host.unread = (unmux_input){host.unread.data + size, host.unread.size - size};
    return (ptrdiff_t)size;
}

static size_t take_piece(void *context, const unmux_piece *piece)
{
    const size_t taken = piece->size < host.room ? piece->size : host.room;

    host.offers++;
    if (host.broken)
        return (size_t)-1;
    host.room -= taken;
    put(context, piece->data, taken);
    return taken;
}

static bool take_line(void *context, const unmux_line *line)
{
    host.offers++;
    c.sink_failed = host.broken;
    if (host.broken || line->text_size > host.room)
        return false;
    host.room -= line->text_size;
    put(context, line->text, line->text_size);
    return true;
}

static void start(bool lines, size_t capacity, unmux_input input, ptrdiff_t then)
{
    static uint8_t buffer[64], out_line[16], err_line[16];

    memset(&host, 0, sizeof host);
    host.unread = input;
    host.then = then;
    host.room = SIZE_MAX;
    c = (unmux_connection){.read = receive,
                           .sink = take_piece,
                           .line_sink = lines ? take_line : NULL,
                           .context = cleared(&out),
                           .buffer = buffer,
                           .capacity = capacity,
                           .lines = {.out = {.data = out_line, .capacity = sizeof out_line},
                                     .err = {.data = err_line, .capacity = sizeof err_line}}};
}

static void start_fed(bool lines, size_t capacity)
{
    start(lines, capacity, INPUT(""), 0);
    c.read = NULL;
}

static bool feed(unmux_input input)
{
    return unmux_feed(&c, input.data, input.size);
}

/* A transfer that goes on until it is paused. One that lends its bytes pauses after each lot. */
static void transfer(size_t most, bool lend)
{
    while (host.unread.size > 0) {
        const size_t size = most < host.unread.size ? most : host.unread.size;

        if (lend ? c.input.size > 0 : !unmux_feed(&c, host.unread.data, size))
            return;
        if (lend)
            c.input = (unmux_input){host.unread.data, size};
        host.unread = (unmux_input){host.unread.data + size, host.unread.size - size};
    }
    unmux_feed_end(&c, host.then == 0);
}

/* Read, fed or lent in any sizes, with either sink and any budget, and through a sink that is full
 * half of the time. */
static void expect(unmux_input input, ptrdiff_t then, const char *text, unmux_action why)
{
    for (size_t run = 0; run < 3 * 128; run++) {
        const size_t i = run % 128;
        const bool reads = run < 128, lends = run >= 2 * 128;
        unmux_action action;
        size_t calls = 0;

        start(i % 2, 1 + i / 2, input, then);
        c.read = reads ? receive : NULL;
        c.buffer = lends ? NULL : c.buffer;
        do {
            if (!reads)
                transfer(1 + i % 13 % c.capacity, lends);
            host.room = ++calls % 2 ? 0 : SIZE_MAX;
            action = unmux_pump(&c, i % 3 ? &(unmux_budget){1 + i % 7, 1 + i % 5} : NULL);
            assert_true(calls < 1000);
        } while (action < UNMUX_CLOSE_CLEAN);
        assert_int_equal(action, why);
        assert_text(&out, text);
        assert_int_equal(unmux_pump(&c, NULL), why);
        assert_text(&out, text);
        assert_true(host.ends <= 1);
    }
}

TEST(each_ending_is_named_and_loses_nothing_that_came_before)
{
    expect(INPUT(""), 0, "", UNMUX_CLOSE_CLEAN);
    expect(INPUT(HI PART), 0, "hi\npart", UNMUX_CLOSE_CLEAN);
    expect(INPUT(BOOM HI PART), 0, "boom\nhi\npart", UNMUX_CLOSE_DAEMON_ERROR);
    expect(INPUT(HI PART "\1\0"), 0, "hi\npart", UNMUX_CLOSE_TRUNCATED);
    expect(INPUT(HI "\1\0\0\0\0\0\0\5part"), 0, "hi\npart", UNMUX_CLOSE_TRUNCATED);
    expect(INPUT(HI PART), -1, "hi\npart", UNMUX_CLOSE_READ_ERROR);
    expect(INPUT(HI PART "x" HI), 0, "hi\npart", UNMUX_CLOSE_MALFORMED);
}

TEST(of_several_reasons_the_gravest_is_given)
{
    expect(INPUT(BOOM "\1"), 0, "boom\n", UNMUX_CLOSE_TRUNCATED);
    expect(INPUT(BOOM "\1"), -104, "boom\n", UNMUX_CLOSE_READ_ERROR);
    expect(INPUT(BOOM "x"), -1, "boom\n", UNMUX_CLOSE_MALFORMED);
}

TEST(an_idle_connection_needs_no_buffer)
{
    uint8_t other[5];

    start(true, 64, INPUT(PART "\1\0\0\0\0\0"), UNMUX_WOULD_BLOCK);
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_WAIT_FOR_INPUT);
    assert_int_equal(c.input.size, 0);
    memset(c.buffer, 'x', c.capacity);
    c.buffer = other;
    c.capacity = sizeof other;
    host.unread = INPUT("\0\2s\n");
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_WAIT_FOR_INPUT);
    assert_text(&out, "parts\n");
}

TEST(a_missing_buffer_is_not_a_clean_end)
{
    start(false, 0, INPUT(HI), 0);
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_CLOSE_READ_ERROR);
    start(false, 64, INPUT(HI), 0);
    c.buffer = NULL;
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_CLOSE_READ_ERROR);
}

TEST(a_full_sink_stops_the_reading)
{
    for (int lines = 0; lines < 2; lines++) {
        start(lines, 16, INPUT(HI HI HI), 0);
        host.room = 0;
        for (int i = 0; i < 3; i++)
            assert_int_equal(unmux_pump(&c, NULL), UNMUX_WAIT_FOR_SINK);
        assert_int_equal(host.reads, 1);
    }
}

TEST(a_failed_sink_is_not_a_full_one_and_is_never_called_again)
{
    for (int i = 0; i < 4; i++) {
        start(i % 2, 64, i < 2 ? INPUT(HI HI) : INPUT(PART), 0);
        host.broken = true;
        assert_int_equal(unmux_pump(&c, NULL), UNMUX_CLOSE_SINK_FAILED);
        assert_int_equal(unmux_pump(&c, NULL), UNMUX_CLOSE_SINK_FAILED);
        assert_int_equal(host.offers, 1);
    }
}

TEST(a_small_budget_makes_a_small_read)
{
    start(false, 64, INPUT(HI HI HI), 0);
    assert_int_equal(unmux_pump(&c, &(unmux_budget){11, 9}), UNMUX_CALL_AGAIN);
    assert_true(host.largest == 11 && host.reads == 1);
    assert_text(&out, "hi\n");
}

TEST(a_message_that_just_fits_its_frames_needs_no_second_call)
{
    start(false, 64, INPUT(HI HI), UNMUX_WOULD_BLOCK);
    assert_int_equal(unmux_pump(&c, &(unmux_budget){64, 2}), UNMUX_WAIT_FOR_INPUT);
}

/* A serve function that returns the pump's action as it is then neither stalls nor spins. */
TEST(actions_have_the_values_of_the_statuses_that_they_match)
{
    assert_int_equal(UNMUX_WAIT_FOR_INPUT, UNMUX_NEED_INPUT);
    assert_int_equal(UNMUX_CALL_AGAIN, UNMUX_YIELDED);
    assert_int_equal(UNMUX_WAIT_FOR_SINK, UNMUX_BLOCKED);
}

TEST(a_fed_connection_with_nothing_to_drain_has_not_ended)
{
    start_fed(true, 64);
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_WAIT_FOR_INPUT);
    assert_true(feed(INPUT(HI PART)) && unmux_feed(&c, NULL, 0));
    assert_int_equal(host.offers, 0);
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_WAIT_FOR_INPUT);
    assert_text(&out, "hi\n");
    unmux_feed_end(&c, true);
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_CLOSE_CLEAN);
    assert_text(&out, "hi\npart");
}

TEST(a_feed_is_taken_whole_or_not_at_all_and_never_moves_what_is_left)
{
    start_fed(false, 22);
    assert_true(feed(INPUT(HI)) && feed(INPUT(HI)));
    assert_int_equal(unmux_pump(&c, &(unmux_budget){64, 1}), UNMUX_CALL_AGAIN);
    assert_false(feed(INPUT("\1")));
    assert_true(c.input.data == c.buffer + 11 && c.input.size == 11);
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_WAIT_FOR_INPUT);
    assert_true(feed(INPUT(HI HI)));
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_WAIT_FOR_INPUT);
    assert_text(&out, "hi\nhi\nhi\nhi\n");
}

TEST(a_feed_waits_for_bytes_that_lie_in_an_earlier_buffer)
{
    uint8_t pool[2][32];

    for (int first = 0; first < 2; first++) {
        start_fed(false, 32);
        c.buffer = pool[first];
        assert_true(feed(INPUT(HI)));
        c.buffer = pool[!first];
        assert_false(feed(INPUT(PART)));
        assert_int_equal(unmux_pump(&c, NULL), UNMUX_WAIT_FOR_INPUT);
        assert_true(feed(INPUT(PART)));
        assert_int_equal(unmux_pump(&c, NULL), UNMUX_WAIT_FOR_INPUT);
        assert_text(&out, "hi\npart");
    }
}

TEST(a_transfer_that_ends_on_refused_bytes_is_not_complete)
{
    start_fed(false, 16);
    assert_true(feed(INPUT(HI)) && !feed(INPUT(HI)));
    unmux_feed_end(&c, true);
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_CLOSE_READ_ERROR);
    assert_text(&out, "hi\n");
}

TEST(only_the_first_end_counts)
{
    for (int complete = 0; complete < 2; complete++) {
        start_fed(false, 16);
        assert_true(feed(INPUT(HI)));
        unmux_feed_end(&c, complete);
        assert_true(feed(INPUT("")));
        unmux_feed_end(&c, !complete);
        assert_int_equal(unmux_pump(&c, NULL),
                         complete ? UNMUX_CLOSE_CLEAN : UNMUX_CLOSE_READ_ERROR);
        assert_text(&out, "hi\n");
    }
}

TEST(a_closed_connection_never_pauses_its_transfer)
{
    for (int broken = 0; broken < 2; broken++) {
        start_fed(false, 16);
        host.broken = broken;
        assert_true(feed(INPUT(HI "xx")));
        assert_true(unmux_pump(&c, NULL) > UNMUX_CLOSE_CLEAN);
        assert_true(feed(INPUT(HI)));
    }
}

TEST(a_feed_that_could_never_fit_is_an_error_and_not_a_pause)
{
    for (int missing = 0; missing < 2; missing++) {
        start_fed(true, 12);
        assert_true(feed(INPUT(PART)));
        c.buffer = missing ? NULL : c.buffer;
        assert_true(feed(missing ? INPUT(HI) : INPUT(PART "\1")));
        unmux_feed_end(&c, true);
        assert_int_equal(unmux_pump(&c, NULL), UNMUX_CLOSE_BAD_SETUP);
        assert_text(&out, "part");
    }
}

static void expect_bad_setup(void)
{
    if (!c.read)
        assert_true(feed(INPUT(HI)));
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_CLOSE_BAD_SETUP);
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_CLOSE_BAD_SETUP);
    assert_int_equal(host.reads, 0);
    assert_int_equal(host.offers, 0);
}

/* Starts a connection whose line buffers can hold the longest timestamp, and no more. */
static void start_lines(bool reads, unmux_input input)
{
    static uint8_t out_line[sizeof LONGEST_STAMP - 1], err_line[sizeof out_line];

    start(true, 64, input, 0);
    c.read = reads ? receive : NULL;
    c.lines.out = (unmux_line_buffer){.data = out_line, .capacity = sizeof out_line};
    c.lines.err = (unmux_line_buffer){.data = err_line, .capacity = sizeof err_line};
}

TEST(a_connection_needs_a_sink)
{
    for (int reads = 0; reads < 2; reads++) {
        start_lines(reads, INPUT(HI));
        c.sink = NULL;
        c.line_sink = NULL;
        expect_bad_setup();
    }
}

TEST(a_line_buffer_with_a_capacity_needs_memory)
{
    for (int reads = 0; reads < 2; reads++) {
        start_lines(reads, INPUT(PART));
        c.lines.out.data = NULL;
        expect_bad_setup();
        start_lines(reads, INPUT(PART));
        c.lines.err.data = NULL;
        expect_bad_setup();
    }
}

TEST(a_fed_connection_needs_both_line_buffers)
{
    start_lines(false, INPUT(""));
    c.lines.out.capacity = 0;
    expect_bad_setup();
    start_lines(false, INPUT(""));
    c.lines.err.capacity = 0;
    expect_bad_setup();
}

TEST(prefixes_need_line_buffers)
{
    for (int reads = 0; reads < 2; reads++) {
        start_lines(reads, INPUT(STAMPED_HI));
        c.lines = (unmux_lines){.timestamps = true};
        expect_bad_setup();
        start_lines(reads, INPUT(HI));
        c.lines = (unmux_lines){.details = true};
        expect_bad_setup();
    }
}

TEST(line_buffers_must_hold_the_longest_timestamp)
{
    for (int reads = 0; reads < 2; reads++) {
        start_lines(reads, INPUT(STAMPED_HI));
        c.lines.timestamps = true;
        c.lines.out.capacity--;
        expect_bad_setup();
        start_lines(reads, INPUT(STAMPED_HI));
        c.lines.timestamps = true;
        c.lines.err.capacity--;
        expect_bad_setup();
    }
    start_lines(true, INPUT(STAMPED_HI));
    c.lines.timestamps = true;
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_CLOSE_CLEAN);
    assert_text(&out, "hi\n");
}

TEST(bytes_fed_after_the_end_are_not_lost_in_silence)
{
    start_fed(false, 64);
    assert_true(feed(INPUT(HI)));
    unmux_feed_end(&c, true);
    assert_true(feed(INPUT(PART)));
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_CLOSE_READ_ERROR);
    assert_text(&out, "hi\n");
}

TEST(a_fed_tty_needs_one_line_buffer)
{
    start_fed(true, 64);
    c.decoder.mode = UNMUX_RAW;
    c.lines.err = (unmux_line_buffer){0};
    assert_true(feed(INPUT("hi\n$ ")));
    unmux_feed_end(&c, true);
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_CLOSE_CLEAN);
    assert_text(&out, "hi\n$ ");
}

TEST(a_connection_that_reads_plain_lines_can_do_without_line_buffers)
{
    start(true, 5, INPUT(HI HI), 0);
    c.lines = (unmux_lines){0};
    assert_int_equal(unmux_pump(&c, NULL), UNMUX_CLOSE_CLEAN);
    assert_text(&out, "hi\nhi\n");
}

TEST(each_action_has_a_text_of_its_own)
{
    for (int a = 0; a <= UNMUX_CLOSE_BAD_SETUP + 1; a++)
        for (int b = 0; b < a; b++)
            assert_true(strcmp(unmux_action_text((unmux_action)a),
                               unmux_action_text((unmux_action)b)) != 0);
}
