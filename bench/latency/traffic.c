#include "traffic.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/allocate.h"
#include "corpus/gen.h"
#include "unmux.h"

enum {
    EXIT_USAGE = 2,
    USUAL_SIZE = 1 << 20,
    HUGE_SIZE = 1 << 26,
    PROBES = 1 << 14,
    STAGGER = 20000,
    LONGEST_PREAMBLE = 4096 /* more than the head of any daemon's response */
};

size_t traffic_line_size(const traffic *t, size_t at)
{
    if (!t->raw)
        return UNMUX_HEADER_SIZE + traffic_frame_length(t, at);

    const uint8_t *line = t->wire + at;
    const uint8_t *newline = memchr(line, '\n', t->size - at);
    return newline ? (size_t)(newline - line) + 1 : t->size - at;
}

static traffic finished(traffic t)
{
    size_t lines = 0;

    for (size_t at = 0; at < t.size; at += traffic_line_size(&t, at))
        lines++;
    t.line_size = (double)t.size / (double)lines;
    for (size_t i = 0; i < TRAFFIC_OVERLAP; i++)
        t.wire[t.size + i] = t.wire[i];
    return t;
}

traffic traffic_generate(const char *name, size_t size)
{
    const gen_workload workload = gen_find(name);

    if (workload == GEN_WORKLOADS)
        errx(EXIT_USAGE, "no workload is named '%s'; unmux-gen --help lists them", name);
    if (workload == GEN_DAMAGED)
        errx(EXIT_USAGE, "a damaged stream ends, so it cannot keep a connection busy");
    if (size == 0)
        size = workload == GEN_HUGE ? HUGE_SIZE : USUAL_SIZE;

    traffic t = {allocate(size + TRAFFIC_OVERLAP, 1), .raw = workload == GEN_TTY};
    t.size = gen_fill(t.wire, workload, size, 1);
    return finished(t);
}

/* Any file that is saved wrongly passes for a TTY's output, and would be measured as the wrong
 * load. */
static void check_is_tty_output(const char *path, unmux_input in, size_t newlines)
{
    static const char refusal[] = "{\"message\":";

    if (newlines <= 1 && in.size >= sizeof refusal &&
        memcmp(in.data, refusal, strlen(refusal)) == 0)
        errx(EXIT_FAILURE, "%s holds the daemon's error message, not a log", path);
    for (size_t at = 1; at < LONGEST_PREAMBLE && at + UNMUX_HEADER_SIZE <= in.size; at++)
        if (memcmp(in.data + at, "\1\0\0\0", 4) == 0 || memcmp(in.data + at, "\2\0\0\0", 4) == 0)
            errx(EXIT_FAILURE,
                 "%s has other bytes before what looks like a frame's header, at offset %zu. Save "
                 "only the response's body, byte for byte: with curl -o, and no -i or --raw",
                 path, at);
    if (newlines == 0)
        errx(EXIT_FAILURE, "%s has no frames and no newline, so it has no lines to replay", path);
    warnx("%s has no frames, so it is replayed as a TTY's output", path);
}

/* How much of a capture can be repeated: all of it, or its whole frames if it was cut short. */
static size_t usable_size(const char *path, const unmux_input capture, bool *raw)
{
    unmux_decoder d = {.mode = UNMUX_AUTO};
    unmux_input in = capture;
    size_t whole = 0, frames = 0, newlines = 0;

    for (unmux_piece piece; unmux_next(&d, &in, &piece);) {
        if (piece.last || d.mode == UNMUX_RAW)
            whole = (size_t)d.offset;
        frames += piece.last;
        for (size_t i = 0; i < piece.size; i++)
            newlines += piece.data[i] == '\n';
    }
    if (d.error || whole == 0)
        errx(EXIT_FAILURE, "%s: %s at offset %" PRIu64, path, unmux_strerror(unmux_finish(&d)),
             d.offset);
    if (whole < d.offset)
        warnx("%s is cut short; using the whole frames before offset %zu", path, whole);
    *raw = d.mode == UNMUX_RAW;
    if (*raw)
        check_is_tty_output(path, capture, newlines);
    else if (frames > 0 && newlines >= 2 * frames)
        warnx("%s has %zu lines to a frame, but --rate and --sink-ns count each frame as one line",
              path, newlines / frames);
    return whole;
}

traffic traffic_load(const char *path, size_t size)
{
    const int fd = open(path, O_RDONLY);
    struct stat file;
    traffic t;

    if (fd < 0 || fstat(fd, &file) != 0)
        err(EXIT_FAILURE, "%s", path);
    if (!S_ISREG(file.st_mode) || file.st_size == 0)
        errx(EXIT_FAILURE, "%s is empty, or not a regular file", path);
    uint8_t *capture = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (capture == MAP_FAILED)
        err(EXIT_FAILURE, "%s", path);

    const size_t once = usable_size(path, (unmux_input){capture, (size_t)file.st_size}, &t.raw);
    t.size = ((size ? size : USUAL_SIZE) + once - 1) / once * once;
    t.wire = allocate(t.size + TRAFFIC_OVERLAP, 1);
    for (size_t at = 0; at < t.size; at += once)
        memcpy(t.wire + at, capture, once);
    munmap(capture, (size_t)file.st_size);
    close(fd);
    return finished(t);
}

traffic traffic_of_probes(void)
{
    traffic t = {allocate(PROBES * PROBE_SIZE + TRAFFIC_OVERLAP, 1), .size = PROBES * PROBE_SIZE};

    for (unsigned i = 0; i < PROBES; i++) {
        uint8_t *frame = t.wire + i * PROBE_SIZE;

        unmux_encode_header(frame, UNMUX_STDOUT, PROBE_SIZE - UNMUX_HEADER_SIZE);
        snprintf((char *)frame + UNMUX_HEADER_SIZE, PROBE_SIZE, "%07u\n", i);
    }
    return finished(t);
}

size_t traffic_stagger(const traffic *t, size_t at)
{
    const size_t target = at + STAGGER;

    while (at < target && at < t->size)
        at += traffic_line_size(t, at);
    return at % t->size;
}
