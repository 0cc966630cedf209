/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors */
#include "unmux_split.h"

#include <string.h>

#if defined(__GNUC__) && defined(__x86_64__)
#include <cpuid.h>
#define X86_PATHS
#endif

#ifdef __GNUC__
#define INLINE static inline __attribute__((always_inline))
#define PREFETCH(address, ahead) __builtin_prefetch((const void *)((uintptr_t)(address) + (ahead)))
#else
#define INLINE static inline
#define PREFETCH(address, ahead) ((void)0)
#endif

/* A plain loop loses its time to mispredicted branches on each frame's length and stream. So a
 * short payload is copied as a fixed block, which the next frame partly overwrites, and its
 * destination is chosen by arithmetic. */
enum {
    NARROW = 32,     /* the block for very short lines */
    WIDE = 192,      /* the block for ordinary ones */
    STRETCH = 16384, /* input to copy in wide blocks before trying narrow ones again */
    CACHE_LINE = 64
};

typedef struct cursor {
    const uint8_t *in, *end;
    uint8_t *out, *err;
    size_t separate; /* all ones, or 0 to merge */
    uint32_t max_frame;
} cursor;

typedef void copy_block(uint8_t *to, const uint8_t *from);

/* Copies whole stdout and stderr frames of up to `longest` bytes, that start within `reach`.
 * Each output must have room for all of in..end. Output grows more slowly than input is used, so a
 * block that lies inside the input lands inside the output, and one test covers all three. */
INLINE void copy_frames(cursor *c, size_t reach, uint32_t longest, uint32_t width, copy_block *copy)
{
    if ((size_t)(c->end - c->in) < UNMUX_HEADER_SIZE + width)
        return;
    const size_t slack = (size_t)(c->end - c->in) - UNMUX_HEADER_SIZE - width;
    const uint8_t *const last = c->in + (reach < slack ? reach : slack);
    const uint32_t fixed = longest < width ? longest : width;

    while (c->in <= last) {
        const uint8_t *h = c->in, *payload = h + UNMUX_HEADER_SIZE;
        uint32_t stream = (uint32_t)h[3] << 24 | (uint32_t)h[2] << 16 | (uint32_t)h[1] << 8 | h[0];
        uint32_t length = (uint32_t)h[4] << 24 | (uint32_t)h[5] << 16 | (uint32_t)h[6] << 8 | h[7];
        size_t to_err = c->separate & (0 - (size_t)(stream >> 1));
        uint8_t *to = to_err ? c->err : c->out;

        if (stream > UNMUX_STDERR)
            return;
        PREFETCH(h, 1024);
        if (width == WIDE) {
            PREFETCH(h, 1024 + CACHE_LINE);
            PREFETCH(c->out, 512);
            PREFETCH(c->out, 512 + CACHE_LINE);
        }
        if (length <= fixed)
            copy(to, payload);
        else if (length <= longest && length <= (size_t)(c->end - payload))
            memcpy(to, payload, length);
        else
            return;
        c->in = payload + length;
        c->err += length & to_err;
        c->out += length & ~to_err;
    }
}

/* Works on a copy of the cursor, which the compiler can keep in registers. */
INLINE cursor copy_all(cursor c, copy_block *narrow, copy_block *wide)
{
    for (const uint8_t *before = NULL; c.in != before;) {
        before = c.in;
        copy_frames(&c, SIZE_MAX, c.max_frame < NARROW ? c.max_frame : NARROW, NARROW, narrow);
        copy_frames(&c, STRETCH, c.max_frame, WIDE, wide);
    }
    return c;
}

INLINE void copy_narrow(uint8_t *to, const uint8_t *from)
{
    memcpy(to, from, NARROW);
}

INLINE void copy_wide(uint8_t *to, const uint8_t *from)
{
    memcpy(to, from, WIDE);
}

#ifdef X86_PATHS

/* Given memcpy, compilers choose narrower moves than these. */
typedef uint8_t bytes32 __attribute__((vector_size(32), aligned(1), may_alias));
typedef uint8_t bytes64 __attribute__((vector_size(64), aligned(1), may_alias));

INLINE __attribute__((target("avx2"))) void copy_narrow_avx2(uint8_t *to, const uint8_t *from)
{
    *(bytes32 *)to = *(const bytes32 *)from;
}

INLINE __attribute__((target("avx2"))) void copy_wide_avx2(uint8_t *to, const uint8_t *from)
{
#pragma GCC unroll 8
    for (int i = 0; i < WIDE / 32; i++)
        ((bytes32 *)to)[i] = ((const bytes32 *)from)[i];
}

INLINE __attribute__((target("avx512f"))) void copy_wide_avx512(uint8_t *to, const uint8_t *from)
{
#pragma GCC unroll 8
    for (int i = 0; i < WIDE / 64; i++)
        ((bytes64 *)to)[i] = ((const bytes64 *)from)[i];
}

static __attribute__((target("avx2"))) cursor copy_all_avx2(cursor c)
{
    return copy_all(c, copy_narrow_avx2, copy_wide_avx2);
}

static __attribute__((target("avx512f"))) cursor copy_all_avx512(cursor c)
{
    return copy_all(c, copy_narrow_avx2, copy_wide_avx512);
}

#endif

unmux_path unmux_fastest_path(void)
{
#ifdef X86_PATHS
    /* __builtin_cpu_supports() would link in a mutable global. An instruction set is usable if the
     * CPU has it and the system saves its registers. */
    const unsigned ymm = 0x06, zmm = 0xe6;
    unsigned a, b, c, d, saved = 0;

    __cpuid(1, a, b, c, d);
    if (c & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    __cpuid_count(7, 0, a, b, c, d);
    if ((saved & ymm) == ymm && (b & bit_AVX2))
        return (saved & zmm) == zmm && (b & bit_AVX512F) ? UNMUX_AVX512 : UNMUX_AVX2;
#endif
    return UNMUX_PORTABLE;
}

static cursor copy_on_path(cursor c, unmux_path path)
{
#ifdef X86_PATHS
    if (path == UNMUX_AVX512)
        return copy_all_avx512(c);
    if (path == UNMUX_AVX2)
        return copy_all_avx2(c);
#endif
    (void)path;
    return copy_all(c, copy_narrow, copy_wide);
}

static size_t fit(const unmux_output *output, size_t size)
{
    size_t room = output->capacity - output->size;

    return size < room ? size : room;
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
                          .max_frame = d->max_frame ? d->max_frame : UINT32_MAX};
    const cursor stop = copy_on_path(start, s->path);
    const size_t used = (size_t)(stop.in - start.in);

    s->out->size += (size_t)(stop.out - start.out);
    s->err->size += (size_t)(stop.err - start.err);
    in->data += used;
    in->size -= used;
    d->offset += used;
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
