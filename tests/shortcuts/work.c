/* A dead shortcut gives the right bytes, slowly, so only its work shows it. Work is counted here in
 * calls of the kernel's functions, static and inline ones too, which neither the compiler nor the
 * machine's load changes. Each bound lies between a shortcut's work and that of the general path.
 */
#include "tests/test.h"
#include "unmux_lines.h"
#include "unmux_split.h"

#define STAMP "2026-12-25T16:24:12.138764759Z "

enum {
    FRAMES = 400
};

typedef struct work {
    size_t calls;
    size_t pieces;   /* calls of unmux_next(), which is where every shortcut falls back to */
    uintptr_t route; /* differs when other functions are called */
} work;

static work done;
static bytes wire, out, err;

/* NOLINTBEGIN(bugprone-reserved-identifier): -finstrument-functions calls these */
void __cyg_profile_func_enter(void *function, void *caller)
{
    (void)caller;
    done.calls++;
    done.pieces += (uintptr_t)function == (uintptr_t)unmux_next;
    done.route += (uintptr_t)function;
}

void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)function;
    (void)caller;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Appends FRAMES frames of `start`, `count` letters and `end`, on the first three streams in turn.
 */
static void put_frames(const char *start, size_t count, const char *end)
{
    for (int i = 0; i < FRAMES; i++)
        put_frame(&wire, (unmux_stream)(i % 3), start, count, end);
}

static work split(unmux_path path, bool merged, uint32_t max_frame)
{
    unmux_output to_out = {out.data, 0, sizeof out.data}, to_err = {err.data, 0, sizeof err.data};
    unmux_splitter s = {.out = &to_out, .err = merged ? &to_out : &to_err, .path = path};
    unmux_decoder d = {.max_frame = max_frame};
    unmux_input in = input_of(&wire);

    done = (work){0};
    assert_int_equal(unmux_split(&d, &in, &s), UNMUX_NEED_INPUT);
    return done;
}

static bool count_line(void *count, const unmux_line *line)
{
    *(size_t *)count += line->last;
    return true;
}

static work join(bool timestamps, bool details, uint32_t max_frame)
{
    unmux_lines lines = {.out = {.data = out.data, .capacity = 100},
                         .err = {.data = err.data, .capacity = 100},
                         .timestamps = timestamps,
                         .details = details};
    unmux_decoder d = {.max_frame = max_frame};
    unmux_input in = input_of(&wire);
    size_t count = 0;

    done = (work){0};
    assert_int_equal(unmux_drain_lines(&d, &in, NULL, &lines, count_line, &count),
                     UNMUX_NEED_INPUT);
    assert_int_equal(count, FRAMES);
    return done;
}

TEST(the_decoder_reads_a_whole_frames_header_at_once)
{
    for (unmux_stream stream = UNMUX_STDIN; stream <= UNMUX_DAEMON_ERROR; stream++) {
        for (uint32_t length = 0; length < 3; length++) {
            unmux_decoder d = {.max_frame = length};
            unmux_piece piece;

            put_frame(cleared(&wire), stream, "", length, "");
            unmux_input in = input_of(&wire);
            done = (work){0};
            assert_true(unmux_next(&d, &in, &piece));
            assert_in_range(done.calls, 1, 2 * UNMUX_HEADER_SIZE - 1);
        }
    }
}

/* That leaves the first frame, those in the last 256 bytes, and the call that finds no more. */
TEST(the_split_copies_frames_of_up_to_2_kib_in_blocks)
{
    static const uint32_t lengths[] = {0, 1, 32, 33, 100, 224, 225, 1000, 2048};

    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        const uint32_t length = lengths[i];
        const size_t left = 3 + 256 / (UNMUX_HEADER_SIZE + length);

        cleared(&wire);
        put_frames("", length, "");
        for (int merged = 0; merged < 2; merged++) {
            assert_in_range(split(UNMUX_PORTABLE, merged, 0).pieces, 1, left);
            assert_in_range(split(unmux_fastest_path(), merged, length).pieces, 1, left);
        }
    }
}

TEST(the_split_leaves_longer_frames_to_memcpy)
{
    cleared(&wire);
    put_frames("", 2049, "");
    assert_in_range(split(UNMUX_PORTABLE, false, 0).pieces, FRAMES, FRAMES + 1);
}

/* A wide block takes six moves more. */
TEST(the_split_goes_back_to_narrow_blocks_after_a_wide_one)
{
    put_frame(cleared(&wire), UNMUX_STDOUT, "", 100, "");
    put_frame(&wire, UNMUX_STDOUT, "", 100, "");
    for (int i = 0; i < 10; i++)
        put_frames("", 32, "");
    assert_in_range(split(UNMUX_PORTABLE, false, 0).calls, 1, 9 * 10 * FRAMES);
}

TEST(the_split_takes_the_path_that_it_is_given)
{
    const unmux_path fastest = unmux_fastest_path();

    cleared(&wire);
    put_frames("", 100, "");
    const uintptr_t portable = split(UNMUX_PORTABLE, false, 0).route;

    assert_int_equal(split(fastest, false, 0).route == portable, fastest == UNMUX_PORTABLE);
}

TEST(frames_of_one_line_each_are_not_taken_as_pieces)
{
    static const char *const prefixes[] = {"", STAMP, "a=b ", STAMP "a=b "};

    for (size_t kind = 0; kind < 4; kind++) {
        for (uint32_t count = 0; count <= 500; count += 250) {
            const uint32_t length = (uint32_t)strlen(prefixes[kind]) + count + 1;

            cleared(&wire);
            put_frames(prefixes[kind], count, "\n");
            assert_in_range(join(kind & 1, kind & 2, 0).pieces, 0, 1);
            assert_in_range(join(kind & 1, kind & 2, length).pieces, 0, 1);
        }
    }
}

TEST(whole_lines_resume_after_a_line_that_was_cut)
{
    put_frame(cleared(&wire), UNMUX_STDOUT, "a cut ", 0, "");
    put_frames("line", 0, "\n");
    assert_in_range(join(false, false, 0).pieces, 1, 3);
}

/* That takes 14 calls. By way of the scanner it would take 16, and byte by byte over 31. */
TEST(dockerds_timestamp_is_tested_in_words)
{
    static const char *const prefixes[][2] = {{"", STAMP}, {"a=b ", STAMP "a=b "}};

    for (int details = 0; details < 2; details++) {
        cleared(&wire);
        put_frames(prefixes[details][0], 10, "\n");
        const size_t unstamped = join(false, details, 0).calls;

        cleared(&wire);
        put_frames(prefixes[details][1], 10, "\n");
        assert_in_range(join(true, details, 0).calls - unstamped, 1, 15 * FRAMES);
    }
}
