/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors */
#include "unmux_split.h"

#include <string.h>

#if defined(__GNUC__) && defined(__x86_64__)
#include <cpuid.h>
#define HAS_AVX2_PATH
#endif

#ifdef __GNUC__
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 8")
#define RARELY(condition) __builtin_expect(condition, 0)
/* NOLINTNEXTLINE(performance-no-int-to-ptr): as a pointer, it could not pass its buffer's end */
#define PREFETCH(address, ahead) __builtin_prefetch((const void *)((uintptr_t)(address) + (ahead)))
#else
#define INLINE static inline
#define UNROLL
#define RARELY(condition) (condition)
#define PREFETCH(address, ahead) ((void)0)
#endif

/* A plain loop loses its time to mispredicted branches on each frame's length and stream. So a
 * short payload is copied as a fixed block, which the next frame partly overwrites, and its
 * destination is chosen by arithmetic. */
enum {
    NARROW = 32,     /* the block for very short lines */
    WIDE = 224,      /* the block for ordinary ones */
    LONG = 2048,     /* beyond this, memcpy beats a run of wide blocks */
    STRETCH = 16384, /* input to copy in wide blocks before trying narrow ones again */
    CACHE_LINE = 64
};

typedef struct cursor {
    const uint8_t *in, *end;
    uint8_t *out, *err;
    size_t separate; /* all ones, or 0 to merge */
    uint32_t max_frame;
    uint32_t stream; /* of the last frame copied */
} cursor;

/* Copies NARROW bytes. It is all that the paths differ in. */
typedef void mover(uint8_t *to, const uint8_t *from);

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

INLINE void move_portable(uint8_t *to, const uint8_t *from)
{
    memcpy(to, from, NARROW);
}

INLINE void copy_block(uint8_t *to, const uint8_t *from, size_t width, mover *move)
{
    UNROLL
    for (size_t i = 0; i < width; i += NARROW)
        move(to + i, from + i);
}

/* Copies stdout and stderr frames of up to `longest` bytes, from the next `reach` bytes of input.
 * Each output must have room for all of in..end. Output grows more slowly than input is used, so a
 * block that lies inside the input lands inside the output, and one test covers all three. */
INLINE void copy_frames(cursor *c, size_t reach, size_t longest, size_t width, mover *move)
{
    if ((size_t)(c->end - c->in) < UNMUX_HEADER_SIZE + width)
        return;
    const size_t slack = (size_t)(c->end - c->in) - UNMUX_HEADER_SIZE - width;
    const uint8_t *const last = c->in + smaller(reach, slack); /* where a header may start */
    const size_t limit = smaller(longest, c->max_frame), one_block = smaller(limit, width);

    while (c->in <= last) {
        const uint8_t *h = c->in, *payload = h + UNMUX_HEADER_SIZE;
        const uint32_t stream = unmux_read_stream_(h);
        const size_t length = unmux_read_length_(h + UNMUX_LENGTH_AT_);
        size_t to_err = c->separate & (0 - (size_t)(stream >> 1));
        uint8_t *to = to_err ? c->err : c->out;

        if (stream > UNMUX_STDERR)
            return;
        if (RARELY(length > one_block)) {
            if (length > limit || length > (size_t)(last - h))
                return;
            for (size_t i = width; i < length; i += width)
                copy_block(to + i, payload + i, width, move);
        }
        copy_block(to, payload, width, move);
        PREFETCH(h, 2048);
        if (width == WIDE) {
            PREFETCH(h, 2048 + CACHE_LINE);
            PREFETCH(h, 2048 + 2 * CACHE_LINE);
            PREFETCH(c->out, 512);
            PREFETCH(c->out, 512 + CACHE_LINE);
            PREFETCH(c->out, 512 + 2 * CACHE_LINE);
        }
        c->stream = stream;
        c->in = payload + length;
        c->err += length & to_err;
        c->out += length & ~to_err;
    }
}

/* Works on a copy of the cursor, which the compiler can keep in registers. */
INLINE cursor copy_all(cursor c, mover *move)
{
    for (const uint8_t *before = NULL; c.in != before;) {
        before = c.in;
        copy_frames(&c, SIZE_MAX, NARROW, NARROW, move_portable); /* faster than one AVX2 move */
        copy_frames(&c, STRETCH, LONG, WIDE, move);
    }
    return c;
}

#ifdef HAS_AVX2_PATH
/* Given memcpy, compilers choose narrower moves. There is no AVX-512 path: it wins on its own, but
 * lowers some processors' clocks, and so slows the reads around it by more. */
INLINE __attribute__((target("avx2"))) void move_avx2(uint8_t *to, const uint8_t *from)
{
    typedef uint8_t vector __attribute__((vector_size(NARROW), aligned(1), may_alias));

    *(vector *)to = *(const vector *)from;
}

static __attribute__((target("avx2"))) cursor copy_all_avx2(cursor c)
{
    return copy_all(c, move_avx2);
}
#endif

static cursor copy_on_path(cursor c, unmux_path path)
{
#ifdef HAS_AVX2_PATH
    if (path == UNMUX_AVX2)
        return copy_all_avx2(c);
#endif
    (void)path;
    return copy_all(c, move_portable);
}

unmux_path unmux_fastest_path(void)
{
    bool avx2 = false;
#ifdef HAS_AVX2_PATH
    /* __builtin_cpu_supports() would link in a mutable global. The CPU must have the instructions,
     * and the system must save their registers. */
    const unsigned xmm_and_ymm = 6;
    unsigned a, b, c, d, saved = 0;

    __cpuid(1, a, b, c, d);
    if (c & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    __cpuid_count(7, 0, a, b, c, d);
    avx2 = ((saved & xmm_and_ymm) == xmm_and_ymm) & ((b & bit_AVX2) != 0);
#endif
    return avx2 ? UNMUX_AVX2 : UNMUX_PORTABLE;
}

static size_t fit(const unmux_output *output, size_t size)
{
    return smaller(size, output->capacity - output->size);
}

/* Call between frames. Leaves the first frame that is cut, bad, unusual or near a buffer's end. */
static void split_whole_frames(unmux_decoder *d, unmux_input *in, const unmux_splitter *s)
{
    const size_t span = fit(s->out, fit(s->err, in->size));

    if (span < UNMUX_HEADER_SIZE + NARROW)
        return;
    const cursor start = {.in = in->data,
                          .end = in->data + span,
                          .out = s->out->data + s->out->size,
                          .err = s->err->data + s->err->size,
                          .separate = s->out == s->err ? 0 : SIZE_MAX,
                          .max_frame = d->max_frame ? d->max_frame : UINT32_MAX,
                          .stream = d->stream};
    const cursor stop = copy_on_path(start, s->path);
    const size_t used = (size_t)(stop.in - start.in);

    s->out->size += (size_t)(stop.out - start.out);
    s->err->size += (size_t)(stop.err - start.err);
    in->data += used;
    in->size -= used;
    d->offset += used;
    d->stream = (uint8_t)stop.stream;
}

unmux_status unmux_split(unmux_decoder *d, unmux_input *in, unmux_splitter *s)
{
    unmux_piece piece;

    while (unmux_next(d, in, &piece)) {
        if (piece.stream == UNMUX_DAEMON_ERROR) {
            s->message = piece;
            return UNMUX_MESSAGE;
        }
        unmux_output *output = piece.stream == UNMUX_STDERR ? s->err : s->out;
        const size_t size = fit(output, piece.size);

        if (size > 0)
            memcpy(output->data + output->size, piece.data, size);
        output->size += size;
        if (size < piece.size) {
            unmux_put_back(d, in, &piece, size);
            return UNMUX_BLOCKED;
        }
        if (piece.last)
            split_whole_frames(d, in, s);
    }
    return d->error ? UNMUX_FAILED : UNMUX_NEED_INPUT;
}
