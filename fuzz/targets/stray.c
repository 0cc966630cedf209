/* The filter's search for a stray frame finds one exactly when its header says, whatever the reads.
 * The body is a stream, which is first spoilt as a user might save it.
 *
 * settings[0]  what comes before it, from the list below
 * settings[1]  how many of its first bytes are lost
 * settings[2]  if odd, an empty read comes before each of the others */
#include <ctype.h>

#include "fuzz/harness/harness.h"
#include "programs/filter/stray.h"

enum {
    HEADER = UNMUX_HEADER_SIZE,
    LONG_FRAME = 1024, /* need not end a line */
    CONVINCING_RUN = 3
};

static const unmux_input byte_order_marks[] = {{(const uint8_t *)"\xef\xbb\xbf", 3},
                                               {(const uint8_t *)"\xff\xfe", 2},
                                               {(const uint8_t *)"\xfe\xff\0", 3}};

/* Consecutive frames that hold lines of text. */
typedef struct run {
    size_t frames; /* that are whole and not empty */
    size_t end;    /* of the last that is whole */
    bool is_cut;   /* the input ends before anything rules out another frame */
} run;

static void spoil(fuzz_input *input)
{
    static const char *const starts[] = {"",         "HTTP/1.1 200 OK\r\n\r\n",
                                         "1aF\r\n",  "hello\r\n",
                                         "\r\n",     "\xef\xbb\xbf",
                                         "\xff\xfe", "\xfe\xff"};
    const uint8_t *settings = input->head.settings;
    const char *start = starts[settings[0] % (sizeof starts / sizeof *starts)];
    const size_t added = strlen(start);
    const size_t lost = settings[1] < input->size ? settings[1] : 0;
    uint8_t *saved = fuzz_scratch(added + input->size - lost);

    NOTE("The stream loses its first %zu bytes, and gains %zu others", lost, added);
    memcpy(mempcpy(saved, start, added), input->body + lost, input->size - lost);
    input->body = saved;
    input->size += added - lost;
}

static bool opens_header(const uint8_t *bytes)
{
    return bytes[0] <= UNMUX_DAEMON_ERROR && bytes[1] == 0 && bytes[2] == 0 && bytes[3] == 0;
}

static bool has_header(unmux_input in, size_t at)
{
    return at + HEADER <= in.size && in.data[at] != UNMUX_STDIN && opens_header(in.data + at);
}

static bool follows_line_end(unmux_input in, size_t at)
{
    return at >= 2 && in.data[at - 2] == '\r' && in.data[at - 1] == '\n';
}

static bool follows_wrapper(unmux_input in, size_t at)
{
    for (size_t i = 0; i < sizeof byte_order_marks / sizeof *byte_order_marks; i++)
        if (at == byte_order_marks[i].size && memcmp(in.data, byte_order_marks[i].data, at) == 0)
            return true;
    if (!follows_line_end(in, at))
        return false;
    size_t line = at - 2;

    while (line > 0 && (isxdigit(in.data[line - 1]) || in.data[line - 1] == '\r'))
        line--;
    return line == 0 || follows_line_end(in, line);
}

static run run_from(unmux_input in, size_t at)
{
    run r = {.end = at};

    while (has_header(in, r.end)) {
        const uint8_t *h = in.data + r.end;
        const uint64_t length = ((h[4] * 256ULL + h[5]) * 256 + h[6]) * 256 + h[7];
        const size_t left = in.size - r.end - HEADER;
        const size_t size = length < left ? (size_t)length : left;

        if (memchr(h + HEADER, 0, size))
            return r;
        r.is_cut = size < length;
        if (r.is_cut || (size > 0 && size < LONG_FRAME && h[HEADER + size - 1] != '\n'))
            return r;
        r.frames += size > 0;
        r.end += HEADER + size;
    }
    r.is_cut = in.size - r.end <= HEADER;
    return r;
}

/* `in` is the part that is searched, and `ends` says that it is the whole input. */
static bool must_find(unmux_input in, bool ends)
{
    for (size_t at = 1; at < in.size; at++)
        if (has_header(in, at) && follows_wrapper(in, at))
            return true;
    for (size_t at = 1; at < in.size; at++) {
        if (!has_header(in, at))
            continue;
        const run r = run_from(in, at);

        if (r.frames >= CONVINCING_RUN || (r.frames > 0 && ends && r.end == in.size))
            return true;
        if (r.end > at)
            at = r.end - 1; /* the run's later frames start shorter runs */
    }
    return false;
}

static bool may_find(unmux_input in, bool ends, size_t at)
{
    const run r = run_from(in, at);

    if (!has_header(in, at))
        return false;
    return follows_wrapper(in, at) || r.frames >= CONVINCING_RUN ||
           (r.frames > 0 && ends && r.is_cut);
}

static void expect_answer(const fuzz_input *input, uint64_t found)
{
    const bool ends = input->size <= STRAY_WINDOW;
    const unmux_input searched = {input->body, ends ? input->size : STRAY_WINDOW};

    NOTE("Found: %zu", (size_t)found);
    if (input->size >= 4 && opens_header(input->body))
        CHECK_EQ(found, 0);
    else if (found)
        CHECK(found < searched.size && may_find(searched, ends, (size_t)found));
    else
        CHECK(!must_find(searched, ends));
}

/* Returns how many bytes it took to find the frame, or else how many there are. */
static size_t search_in_reads(stray_search *search, fuzz_input *input)
{
    fuzz_reader reader = fuzz_open(input);
    size_t scanned = 0;

    for (unmux_input in; fuzz_read(&reader, &in);) {
        const uint64_t before = search->found;

        if (input->head.settings[2] % 2)
            CHECK_EQ(stray_scan(search, (unmux_input){NULL, 0}), 0);
        const size_t size = stray_scan(search, in);

        CHECK(before == 0 || search->found == before);
        CHECK(size == in.size || (size > 0 && size < in.size && search->found != before));
        if (before == 0)
            scanned += size;
    }
    return scanned;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_parse_stream(data, size);
    stray_search whole = {0};
    stray_search cut = {0};

    spoil(&input);
    if (fuzz_explaining)
        fuzz_show_bytes("input", input.body, input.size);
    const size_t scanned = stray_scan(&whole, (unmux_input){input.body, input.size});
    const uint64_t before_the_end = whole.found;

    CHECK_EQ(search_in_reads(&cut, &input), scanned);
    CHECK_EQ(cut.found, whole.found);
    stray_finish(&whole);
    stray_finish(&cut);
    CHECK(before_the_end == 0 || whole.found == before_the_end);
    CHECK_EQ(cut.found, whole.found);
    expect_answer(&input, whole.found);
    return 0;
}
