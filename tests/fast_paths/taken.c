/* A fast path that is never taken still gives the right bytes, so no other test notices. Each test
 * here feeds ordinary frames, and counts the calls of a function that shows which path they took.
 * The sources are included so that their static functions can be named. */

#include "kernel/unmux.c"
#include "kernel/unmux_drain.c"
#include "kernel/unmux_lines.c"
#include "kernel/unmux_split.c"

#include "tests/test.h"

#define STAMP "2026-12-25T16:24:12.138764759Z "
#define COUNT_CALLS_OF(function) (watched = (uintptr_t)(function), calls = 0)

enum {
    FRAMES = 1000,
    FEW = FRAMES / 20 /* those at the ends of the input may go the slow way */
};

static uintptr_t watched;
static size_t calls;
static bytes wire, out, err;

/* NOLINTNEXTLINE(bugprone-reserved-identifier): -finstrument-functions calls it */
__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *function, void *caller)
{
    (void)caller;
    calls += (uintptr_t)function == watched;
}

/* Frames on stdout and stderr in turn, each of a prefix, letters and a newline. */
static unmux_input write_lines(const char *prefix, size_t letters)
{
    uint8_t header[UNMUX_HEADER_SIZE];

    cleared(&wire);
    for (int i = 0; i < FRAMES; i++) {
        unmux_encode_header(header, 1 + i % 2, (uint32_t)(strlen(prefix) + letters + 1));
        put(&wire, header, sizeof header);
        put_text(&wire, prefix);
        for (size_t n = 0; n < letters; n++)
            put_text(&wire, "a");
        put_text(&wire, "\n");
    }
    return (unmux_input){wire.data, wire.size};
}

static void split(unmux_input input, unmux_path path)
{
    unmux_output to_out = {out.data, 0, sizeof out.data};
    unmux_output to_err = {err.data, 0, sizeof err.data};
    unmux_splitter splitter = {.out = &to_out, .err = &to_err, .path = path};

    assert_int_equal(unmux_split(&(unmux_decoder){0}, &input, &splitter), UNMUX_NEED_INPUT);
}

static bool count_line(void *count, const unmux_line *line)
{
    *(size_t *)count += line->last;
    return true;
}

static void join(unmux_mode mode, unmux_input input, unmux_lines lines, size_t expected)
{
    unmux_decoder decoder = {.mode = mode};
    size_t count = 0;

    lines.out = (unmux_line_buffer){.data = out.data, .capacity = sizeof out.data};
    lines.err = (unmux_line_buffer){.data = err.data, .capacity = sizeof err.data};
    unmux_drain_lines(&decoder, &input, NULL, &lines, count_line, &count);
    assert_int_equal(count, expected);
}

TEST(the_decoder_reads_only_a_cut_header_byte_by_byte)
{
    unmux_input input = write_lines("", 80);
    unmux_decoder decoder = {0};
    unmux_piece piece;

    put_text(&wire, "\1");
    input.size++;
    COUNT_CALLS_OF(read_header_byte);
    while (unmux_next(&decoder, &input, &piece))
        continue;
    assert_int_equal(calls, 1);
}

TEST(the_split_copies_short_and_ordinary_frames_in_blocks)
{
    for (size_t letters = 10; letters <= 1000; letters *= 10) {
        COUNT_CALLS_OF(unmux_next);
        split(write_lines("", letters), UNMUX_PORTABLE);
        assert_in_range(calls, 1, FEW);
    }
}

TEST(the_split_copies_a_very_short_frame_in_one_move)
{
    COUNT_CALLS_OF(move_portable);
    split(write_lines("", 10), UNMUX_PORTABLE);
    assert_in_range(calls, FRAMES - FEW, FRAMES);
}

#ifdef HAS_AVX2_PATH
TEST(the_split_uses_avx2_where_the_processor_has_it)
{
    COUNT_CALLS_OF(move_avx2);
    split(write_lines("", 80), unmux_fastest_path());
    assert_int_equal(calls > 0, unmux_fastest_path() == UNMUX_AVX2);
}
#endif

TEST(whole_lines_skip_the_fragment_layer_even_after_a_cut_line)
{
    const unmux_input input = write_lines(STAMP "a=b ", 80);

    wire.data[wire.size / FRAMES - 1] = 'a'; /* the first frame loses its newline */
    for (int prefixes = 0; prefixes <= 2; prefixes++) {
        COUNT_CALLS_OF(take_piece);
        join(UNMUX_FRAMED, input,
             (unmux_lines){.timestamps = prefixes > 0, .details = prefixes > 1}, FRAMES - 1);
        assert_in_range(calls, 1, FEW);
    }
}

TEST(only_an_unusual_timestamp_is_scanned_byte_by_byte)
{
    COUNT_CALLS_OF(unmux_scan_stamp_);
    join(UNMUX_FRAMED, write_lines(STAMP, 80), (unmux_lines){.timestamps = true}, FRAMES);
    assert_int_equal(calls, 0);
    join(UNMUX_FRAMED, write_lines("2026-12-25T16:24:12Z ", 80), (unmux_lines){.timestamps = true},
         FRAMES);
    assert_true(calls > FRAMES);
}

/* Each comparison here is as long as the prefix, so one for each byte would be quadratic. */
TEST(tty_text_that_keeps_starting_like_its_prefix_is_not_compared_at_every_byte)
{
    cleared(&wire);
    for (int i = 0; i < 60000; i++)
        put_text(&wire, i == 4000 ? "=1 " : "v");
    put_text(&wire, "\n");
    COUNT_CALLS_OF(matching_bytes);
    join(UNMUX_RAW, (unmux_input){wire.data, wire.size}, (unmux_lines){.details = true}, 1);
    assert_in_range(calls, 1, 100);
}
