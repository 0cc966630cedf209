#include "kinds.h"

#include <err.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>

#include "corpus/gen.h"
#include "corpus/random.h"
#include "judge.h"

#define OUT "\1\0\0\0\0\0\0\4out\n"
#define ERR "\2\0\0\0\0\0\0\4ERR\n"
#define EMPTY "\1\0\0\0\0\0\0\0"
#define BOOM "\3\0\0\0\0\0\0\5boom\n"

#define ADD(s, literal) add_bytes(&(s)->in, literal, sizeof(literal) - 1)
#define WHOLE(s, literal) (ADD(s, literal), offer(s))
#define WHOLE_AND_CUT(s, literal) (ADD(s, literal), offer_whole_and_cut(s))

enum {
    MOST_CUTS = 256 /* each costs a wait */
};

static void offer(source *s)
{
    s->take(&s->in);
    clear_input(&s->in);
}

/* A short input comes a byte at a time. A long one is cut in or beside headers, and anywhere. */
static void offer_cut(source *s)
{
    const ref_stream ref = frames_of(&s->in);
    const size_t size = s->in.wire.size;

    for (size_t i = 0; i < MOST_CUTS; i++) {
        if (size <= MOST_CUTS) {
            cut_at(&s->in, i);
        } else if (i % 2 == 0 || ref.raw || ref.count == 0) {
            cut_at(&s->in, random_next(&s->random) % size);
        } else {
            const uint8_t *payload = ref.frames[random_next(&s->random) % ref.count].payload;

            cut_at(&s->in, (size_t)(payload - s->in.wire.data) -
                               random_below(&s->random, UNMUX_HEADER_SIZE + 1));
        }
    }
    offer(s);
}

static void offer_whole_and_cut(source *s)
{
    s->take(&s->in);
    offer_cut(s);
}

static void add_generated(source *s, gen_workload workload, uint64_t size, uint64_t seed)
{
    static gen g;

    gen_start(&g, workload, size, seed);
    for (gen_chunk chunk; gen_next(&g, &chunk);)
        add_bytes(&s->in, chunk.data, chunk.size);
}

/* Clean captures are joined into one input, since some decoders take long to start. */
static void offer_captures(source *s, shape wanted)
{
    static input capture;
    char pattern[PATH_MAX];
    glob_t found;

    snprintf(pattern, sizeof pattern, "%s/*.bin", s->captures);
    if (glob(pattern, 0, NULL, &found) != 0)
        errx(EXIT_TROUBLE, "no captures match %s", pattern);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        clear_input(&capture);
        add_file(&capture, found.gl_pathv[i]);
        if (shape_of(&capture) != wanted)
            continue;
        add_range(&s->in, &capture, 0, capture.wire.size);
        if (wanted != SHAPE_CLEAN)
            offer_cut(s);
    }
    globfree(&found);
    if (wanted == SHAPE_CLEAN)
        offer_whole_and_cut(s);
}

static void frames(source *s)
{
    WHOLE(s, OUT);
    WHOLE(s, ERR);
    WHOLE(s, OUT ERR ERR OUT);
    WHOLE(s, "\1\0\0\0\0\0\0\3a\nb" ERR "\1\0\0\0\0\0\0\1c");
    WHOLE(s, "");
}

static void cut_header(source *s)
{
    for (size_t i = 1; i < UNMUX_HEADER_SIZE; i++) {
        ADD(s, OUT ERR);
        cut_at(&s->in, i);
        cut_at(&s->in, sizeof OUT - 1 + i);
        offer(s);
    }
    ADD(s, OUT ERR OUT);
    for (size_t i = 0; i < s->in.wire.size; i++)
        if (i % (sizeof OUT - 1) < UNMUX_HEADER_SIZE)
            cut_at(&s->in, i);
    offer(s);
}

static void cut_payload(source *s)
{
    for (size_t i = 0; i <= 4; i += 2) {
        ADD(s, "\1\0\0\0\0\0\0\4€\n" ERR);
        cut_at(&s->in, UNMUX_HEADER_SIZE + i);
        offer(s);
    }
    ADD(s, ERR OUT);
    for (size_t i = UNMUX_HEADER_SIZE; i < sizeof ERR; i++)
        cut_at(&s->in, i);
    offer(s);
}

static void binary(source *s)
{
    WHOLE(s, "\1\0\0\0\0\0\0\5\0\r\n%s");
    WHOLE(s, "\1\0\0\0\0\0\0\1\342" ERR "\1\0\0\0\0\0\0\2\202\254");
    WHOLE(s, "\1\0\0\0\0\0\0\14" ERR);
    for (int stream = UNMUX_STDOUT; stream <= UNMUX_STDERR; stream++) {
        add_bytes(&s->in, &(uint8_t){(uint8_t)stream}, 1);
        ADD(s, "\0\0\0\0\0\1\0");
        for (int byte = 0; byte < 256; byte++)
            add_bytes(&s->in, &(uint8_t){(uint8_t)byte}, 1);
    }
    offer(s);
}

static void empty_frames(source *s)
{
    WHOLE(s, EMPTY);
    WHOLE(s, EMPTY OUT);
    WHOLE_AND_CUT(s, OUT EMPTY "\2\0\0\0\0\0\0\0" ERR EMPTY);
}

static void stream_0(source *s)
{
    WHOLE(s, "\0\0\0\0\0\0\0\3in\n");
    WHOLE(s, OUT "\0\0\0\0\0\0\0\3in\n" ERR);
}

static void large_frames(source *s)
{
    static const uint32_t lengths[] = {127, 128, 255, 256, 32767, 32768, 65535, 65536, 0x100001};

    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        add_generated(s, GEN_HUGE, UNMUX_HEADER_SIZE + lengths[i], s->random);
        WHOLE(s, ERR);
    }
}

static void backlog(source *s)
{
    for (int i = 0; i < 100000; i++)
        ADD(s, "\1\0\0\0\0\0\0\1\n");
    offer(s);
    add_generated(s, GEN_TINY, 1 << 19, s->random);
    offer(s);
}

static void captures(source *s)
{
    offer_captures(s, SHAPE_CLEAN);
}

static void generated(source *s)
{
    static const gen_workload workloads[] = {GEN_TINY, GEN_STAMPED, GEN_LONG_LINES, GEN_BULK};

    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++)
        for (uint64_t size = 1 << 11; size <= 1 << 18; size <<= 7) {
            add_generated(s, workloads[i], size, random_next(&s->random));
            offer_cut(s);
        }
}

/* The generator chooses its damage by the seed, modulo 5. */
static void offer_damaged(source *s, uint64_t damage)
{
    add_generated(s, GEN_DAMAGED, 1 << 14, 5ULL * random_below(&s->random, 1 << 30) + damage);
    offer_cut(s);
}

static void truncated(source *s)
{
    static const size_t sizes[] = {11, 8, 7, 4, 1};

    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        ADD(s, ERR OUT);
        add_bytes(&s->in, OUT, sizes[i]);
        offer(s);
    }
    offer_captures(s, SHAPE_TRUNCATED);
    offer_damaged(s, 2);
    offer_damaged(s, 3);
}

/* What came of the payload is a whole frame, which a decoder that misreads the length lets out. */
static void offer_hidden_frame(source *s, uint64_t length)
{
    ADD(s, ERR EMPTY OUT);
    set_length(&s->in, sizeof ERR - 1, (uint32_t)length);
    offer(s);
}

/* Both sides of each byte's sign bit and width, and where adding a header's size overflows. */
static void lying_length(source *s)
{
    static const int bits[] = {31, 32, 23, 24, 15, 16, 7, 8};

    for (size_t i = 0; i < sizeof bits / sizeof *bits; i++) {
        const uint64_t boundary = 1ULL << bits[i];

        if (boundary <= UINT32_MAX)
            offer_hidden_frame(s, boundary);
        offer_hidden_frame(s, boundary - 1);
        if (boundary > INT32_MAX)
            offer_hidden_frame(s, boundary - UNMUX_HEADER_SIZE);
    }
    offer_damaged(s, 4);
}

static void daemon_error(source *s)
{
    WHOLE(s, BOOM);
    WHOLE_AND_CUT(s, OUT ERR BOOM);
    WHOLE(s, OUT BOOM OUT ERR);
    offer_captures(s, SHAPE_DAEMON_ERROR);
}

static void bad_stream(source *s)
{
    WHOLE(s, OUT "\4\0\0\0\0\0\0\1x");
    WHOLE(s, OUT "\201\0\0\0\0\0\0\1x");
    WHOLE_AND_CUT(s, OUT ERR "\377\0\0\0\0\0\0\1x" OUT);
    offer_damaged(s, 0);
}

static void bad_padding(source *s)
{
    WHOLE(s, OUT "\1\1\0\0\0\0\0\1x");
    WHOLE(s, OUT "\1\0\1\0\0\0\0\1x");
    WHOLE_AND_CUT(s, OUT ERR "\1\0\0\200\0\0\0\1x" OUT);
    offer_damaged(s, 1);
}

static void tty(source *s)
{
    WHOLE_AND_CUT(s, "hello world\r\n");
    WHOLE(s, "$ ");
    offer_captures(s, SHAPE_TTY);
    add_generated(s, GEN_TTY, 1 << 18, s->random);
    offer_cut(s);
}

const kind kinds[KINDS] = {
    {"frames", "a few frames in one read, or none", frames, false},
    {"cut-header", "reads that end inside a header", cut_header, false},
    {"cut-payload", "reads that end in or beside a payload", cut_payload, false},
    {"binary", "every byte value, and payloads that look like frames", binary, false},
    {"empty-frames", "frames with no payload", empty_frames, false},
    {"stream-0", "frames of stdin, which belong on stdout", stream_0, false},
    {"large-frames", "payloads of 127 bytes to 1 MiB", large_frames, false},
    {"backlog", "thousands of frames in each read", backlog, false},
    {"captures", "what real daemons sent", captures, false},
    {"generated", "generated logs, cut at random", generated, false},
    {"truncated", "input that ends inside a frame", truncated, false},
    {"lying-length", "a length of up to 4 GiB, a frame behind it, and the end", lying_length,
     false},
    {"daemon-error", "frames of stream 3", daemon_error, false},
    {"bad-stream", "an unknown stream, after good frames", bad_stream, false},
    {"bad-padding", "non-zero padding, after good frames", bad_padding, true},
    {"tty", "terminal output, which has no headers", tty, true},
};
