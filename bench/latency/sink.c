#include "sink.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "connection.h"

enum {
    TRIAL_STEPS = 200000
};

static uint64_t trial_ns = UINT64_MAX;

/* A chain of multiplications, whose speed hardly depends on what else the core is doing. It runs
 * on from frame to frame, or the processor would overlap one frame's cost with the next. There is
 * one aligned copy, since a loop that straddles a cache line is slower than the one calibrated. */
__attribute__((noinline, aligned(64))) static uint64_t work(uint64_t x, uint64_t steps)
{
    for (; steps > 0; steps--) {
        x *= x;
        __asm__ volatile("" : "+r"(x));
    }
    return x;
}

void sink_calibrate(void)
{
    /* Long enough to outlast a spell of low clock speed, which would make the sink too cheap. */
    for (int i = 0; i < 600; i++) {
        const uint64_t start = uv_hrtime();

        work(start, TRIAL_STEPS);
        const uint64_t took = uv_hrtime() - start;
        trial_ns = took < trial_ns ? took : trial_ns;
    }
}

uint64_t sink_steps(uint64_t nanoseconds)
{
    return nanoseconds * TRIAL_STEPS / trial_ns;
}

/* One thread writes a counter at a time, so this needs no locked instruction. */
static void count(_Atomic uint64_t *counter, uint64_t amount)
{
    atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + amount,
                          memory_order_relaxed);
}

static bool matches_traffic(connection *c, const unmux_piece *piece)
{
    const traffic *s = c->traffic;

    if (!s->raw) {
        if (piece->first != (c->frame_left == 0))
            return false;
        if (piece->first) {
            if (piece->stream != s->wire[c->at])
                return false;
            c->frame_left = traffic_frame_length(s, c->at);
            c->at += UNMUX_HEADER_SIZE;
        }
        if (piece->size > c->frame_left || piece->last != (piece->size == c->frame_left))
            return false;
        c->frame_left -= piece->size;
    }
    const uint8_t *expected = s->wire + c->at;
    c->at += piece->size;
    if (c->at >= s->size)
        c->at %= s->size;
    return memcmp(piece->data, expected, piece->size) == 0;
}

static uint64_t count_lines(const unmux_piece *piece)
{
    const uint8_t *end = piece->data + piece->size;
    uint64_t lines = 0;

    for (const uint8_t *at = piece->data; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        lines++;
    return lines;
}

size_t sink(void *context, const unmux_piece *piece)
{
    connection *c = context;

    if (piece->size > 0 && run_over)
        return 0;
    if (piece->size > 0 && c->shares_output && !consumer_take(piece))
        return 0;
    if (!matches_traffic(c, piece))
        errx(EXIT_FAILURE, "wrong result: a piece differs from what was sent");
    if (piece->last) {
        c->worked = work(c->worked, c->steps);
        count(&c->frames, 1);
    } else if (c->traffic->raw) {
        c->worked = work(c->worked, c->steps * count_lines(piece));
    }
    count(&c->bytes, piece->size + (piece->first ? UNMUX_HEADER_SIZE : 0));
    for (mark *m = c->next_mark; m->bytes <= c->bytes; c->next_mark = ++m)
        m->reached = uv_hrtime();
    return piece->size;
}
