#include "gen.h"

#include <stdio.h>
#include <string.h>

#include "random.h"

enum {
    HEADER = 8,
    FRAGMENT = 16384, /* where dockerd cuts a line */
    STAMP = 31,       /* a timestamp and its space */
    DAMAGE = 16       /* wire bytes that a damaged stream keeps for its fault */
};

const struct gen_info gen_workloads[GEN_WORKLOADS] = {
    [GEN_TINY] = {"tiny", "lines of 2 to 16 bytes"},
    [GEN_LOGS] = {"logs", "lines of log-normal length, median 90 bytes"},
    [GEN_BULK] = {"bulk", "frames of 32 KiB, as exec and attach send"},
    [GEN_EMPTY] = {"empty", "a flood of empty frames"},
    [GEN_HUGE] = {"huge", "one frame with no newline (a new one every 4 GiB)"},
    [GEN_LONG_LINES] = {"long-lines", "lines of up to 64 KiB, cut and timestamped as by dockerd"},
    [GEN_TTY] = {"tty", "terminal output, with no headers"},
    [GEN_DAMAGED] = {"damaged", "logs that end in one of five faults, chosen by the seed"},
    [GEN_STAMPED] = {"stamped", "logs with a timestamp on each line, as shippers ask for them"},
};

gen_workload gen_find(const char *name)
{
    gen_workload workload = 0;

    while (workload < GEN_WORKLOADS && strcmp(name, gen_workloads[workload].name) != 0)
        workload++;
    return workload;
}

static bool has_stamps(const gen *g)
{
    return g->workload == GEN_LONG_LINES || g->workload == GEN_STAMPED;
}

static uint32_t at_most(uint64_t value, uint32_t limit)
{
    return value < limit ? (uint32_t)value : limit;
}

/* Median 90 and sigma 0.6, in integers so that no libm can change a corpus: a product of 16
 * independent factors. */
static uint32_t log_length(gen *g)
{
    static const uint16_t factor[4] = {837, 958, 1095, 1252}; /* 1024 * e^(+-0.067, +-0.201) */
    uint64_t bits = random_next(&g->random);
    uint64_t length = 90 << 16;

    for (int i = 0; i < 16; i++, bits >>= 2)
        length = length * factor[bits & 3] >> 10;
    /* The jitter fills the gaps between the 49 possible products. */
    return (uint32_t)(length * (956 + bits % 138) >> 26);
}

static uint32_t fragment_length(gen *g)
{
    if (g->line_left == 0) {
        g->line_left = 1 + random_below(&g->random, 4 * FRAGMENT);
        g->lines++;
    }
    uint32_t length = at_most(g->line_left, FRAGMENT);
    g->line_left -= length;
    return STAMP + length;
}

static uint32_t frame_length(gen *g)
{
    switch (g->workload) {
    case GEN_TINY:
        return 2 + random_below(&g->random, 15);
    case GEN_BULK:
        return 32768;
    case GEN_EMPTY:
        return 0;
    case GEN_HUGE:
        return UINT32_MAX;
    case GEN_LONG_LINES:
        return fragment_length(g);
    case GEN_STAMPED:
        g->lines++;
        return STAMP + log_length(g);
    default:
        return log_length(g);
    }
}

static size_t write_header(gen *g, uint32_t length)
{
    memset(g->chunk, 0, HEADER);
    g->chunk[0] = (uint8_t)g->stream;
    for (int i = 0; i < 4; i++)
        g->chunk[HEADER - 1 - i] = (uint8_t)(length >> 8 * i);
    return HEADER;
}

static size_t start_frame(gen *g, uint64_t room)
{
    if (g->line_left == 0 && g->workload != GEN_HUGE)
        g->stream = random_below(&g->random, 10) == 0 ? 2 : 1;

    uint32_t length = frame_length(g);
    uint64_t smallest = HEADER + (has_stamps(g) ? STAMP + 1 : 1);
    /* The last frame takes what is left, so that the stream has the size asked for. */
    if (length > 0 && room - HEADER < length + smallest) {
        length = at_most(room - HEADER, UINT32_MAX);
        g->line_left = 0;
    }
    g->frame_left = length;
    return write_header(g, length);
}

static size_t start_fault(gen *g)
{
    write_header(g, 0);
    switch (g->seed % 5) {
    case 0:
        g->chunk[0] = 'x';
        break;
    case 1:
        g->chunk[2] = 1;
        break;
    case 2: /* cut in a header */
        g->left = 5;
        return 5;
    case 3: /* cut in a payload */
        g->frame_left = DAMAGE - HEADER;
        return write_header(g, DAMAGE);
    default: /* a lying length */
        g->frame_left = DAMAGE - HEADER;
        return write_header(g, UINT32_MAX);
    }
    memset(g->chunk + HEADER, 'x', DAMAGE - HEADER);
    return DAMAGE;
}

static size_t write_text(gen *g, size_t size)
{
    memcpy(g->chunk, g->text + random_below(&g->random, GEN_CHUNK_MAX), size);
    return size;
}

static size_t write_payload(gen *g)
{
    size_t size = write_text(g, at_most(g->frame_left, GEN_CHUNK_MAX));

    g->frame_left -= (uint32_t)size;
    if (has_stamps(g) && size > STAMP) {
        char stamp[STAMP + 1];
        snprintf(stamp, sizeof stamp, "2026-01-01T00:00:00.%09uZ ",
                 (unsigned)(g->lines % 1000000000));
        memcpy(g->chunk, stamp, STAMP);
    }
    if (g->frame_left == 0 && g->line_left == 0 && g->workload != GEN_HUGE)
        g->chunk[size - 1] = '\n';
    return size;
}

static size_t write_tty_line(gen *g)
{
    static const char colour[5] = "\033[32m", end[6] = "\033[0m\r\n";
    size_t size = write_text(g, sizeof colour + log_length(g) + sizeof end);

    memcpy(g->chunk, colour, sizeof colour);
    memcpy(g->chunk + size - sizeof end, end, sizeof end);
    return at_most(g->left, (uint32_t)size);
}

void gen_start(gen *g, gen_workload workload, uint64_t size, uint64_t seed)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789=/.:      ";

    *g = (gen){.workload = workload, .seed = seed, .random = seed, .left = size, .stream = 1};
    for (size_t i = 0; i < sizeof g->text; i++)
        g->text[i] = (uint8_t)letters[random_below(&g->random, sizeof letters - 1)];
}

bool gen_next(gen *g, gen_chunk *chunk)
{
    uint64_t kept = g->workload == GEN_DAMAGED ? DAMAGE : 0;

    if (g->workload == GEN_TTY && g->left > 0)
        *chunk = (gen_chunk){g->chunk, write_tty_line(g), 1};
    else if (g->frame_left > 0)
        *chunk = (gen_chunk){g->chunk, write_payload(g), g->stream};
    else if (g->left >= kept + HEADER)
        *chunk = (gen_chunk){g->chunk, start_frame(g, g->left - kept), 0};
    else if (kept > 0 && g->left >= kept)
        *chunk = (gen_chunk){g->chunk, start_fault(g), 0};
    else
        return false;
    g->left -= chunk->size;
    return true;
}

size_t gen_fill(uint8_t *wire, gen_workload workload, size_t size, uint64_t seed)
{
    gen g;
    size_t used = 0;

    gen_start(&g, workload, size, seed);
    for (gen_chunk chunk; gen_next(&g, &chunk); used += chunk.size)
        memcpy(wire + used, chunk.data, chunk.size);
    return used;
}
