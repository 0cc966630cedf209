#include "script.h"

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
#include "settings.h"
#include "unmux.h"

enum {
    USUAL_SIZE = 1 << 20,
    HUGE_SIZE = 1 << 26,
    PROBES = 1 << 14
};

static size_t after_line(const script *s, size_t at)
{
    const uint8_t *newline = s->raw ? memchr(s->wire + at, '\n', s->size - at) : NULL;

    if (!s->raw)
        return at + UNMUX_HEADER_SIZE + script_length(s, at);
    return newline ? (size_t)(newline - s->wire) + 1 : s->size;
}

static script finished(script s)
{
    size_t lines = 0;

    for (size_t at = 0; at < s.size; at = after_line(&s, at))
        lines++;
    s.line_size = (double)s.size / (double)lines;
    for (size_t i = 0; i < SCRIPT_OVERLAP; i++)
        s.wire[s.size + i] = s.wire[i];
    return s;
}

script script_generate(const char *name, size_t size)
{
    const gen_workload workload = gen_find(name);

    if (workload == GEN_WORKLOADS)
        errx(EXIT_USAGE, "no workload is named '%s'; unmux-gen --help lists them", name);
    if (workload == GEN_DAMAGED)
        errx(EXIT_USAGE, "a damaged stream ends, so it cannot keep a connection busy");
    if (size == 0)
        size = workload == GEN_HUGE ? HUGE_SIZE : USUAL_SIZE;

    script s = {allocate(size + SCRIPT_OVERLAP, 1), .raw = workload == GEN_TTY};
    s.size = gen_fill(s.wire, workload, size, 1);
    return finished(s);
}

/* How much of a capture can be repeated: all of it, or its whole frames if it was cut short. */
static size_t usable_size(const char *path, unmux_input in, bool *raw)
{
    unmux_decoder d = {.mode = UNMUX_AUTO};
    size_t whole = 0;

    for (unmux_piece piece; unmux_next(&d, &in, &piece);)
        if (piece.last || d.mode == UNMUX_RAW)
            whole = (size_t)d.offset;
    if (d.error || whole == 0)
        errx(EXIT_FAILURE, "%s: %s at offset %" PRIu64, path, unmux_strerror(unmux_finish(&d)),
             d.offset);
    if (whole < d.offset)
        warnx("%s is cut short; using the whole frames before offset %zu", path, whole);
    *raw = d.mode == UNMUX_RAW;
    if (*raw)
        warnx("%s does not start with a header, so it is replayed as TTY output. "
              "If it should have frames, unmux says what is wrong with it.",
              path);
    return whole;
}

script script_load(const char *path, size_t size)
{
    const int fd = open(path, O_RDONLY);
    struct stat file;
    script s;

    if (fd < 0 || fstat(fd, &file) != 0)
        err(EXIT_FAILURE, "%s", path);
    if (!S_ISREG(file.st_mode) || file.st_size == 0)
        errx(EXIT_FAILURE, "%s is empty, or not a regular file", path);
    uint8_t *capture = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (capture == MAP_FAILED)
        err(EXIT_FAILURE, "%s", path);

    const size_t once = usable_size(path, (unmux_input){capture, (size_t)file.st_size}, &s.raw);
    s.size = ((size ? size : USUAL_SIZE) + once - 1) / once * once;
    s.wire = allocate(s.size + SCRIPT_OVERLAP, 1);
    for (size_t at = 0; at < s.size; at += once)
        memcpy(s.wire + at, capture, once);
    munmap(capture, (size_t)file.st_size);
    close(fd);
    return finished(s);
}

script script_of_probes(void)
{
    script s = {allocate(PROBES * PROBE_SIZE + SCRIPT_OVERLAP, 1), .size = PROBES * PROBE_SIZE};

    for (unsigned i = 0; i < PROBES; i++) {
        uint8_t *frame = s.wire + i * PROBE_SIZE;

        unmux_encode_header(frame, UNMUX_STDOUT, PROBE_SIZE - UNMUX_HEADER_SIZE);
        snprintf((char *)frame + UNMUX_HEADER_SIZE, PROBE_SIZE, "%07u\n", i);
    }
    return finished(s);
}

size_t script_stagger(const script *s, size_t at)
{
    const size_t target = at + 20000;

    while (!s->raw && at < target && at < s->size)
        at = after_line(s, at);
    return (s->raw ? target : at) % s->size;
}
