/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors
 *
 * The drain: feeds pieces to a sink, and yields when a budget is spent. Needs unmux.[ch].
 */
#ifndef UNMUX_DRAIN_H
#define UNMUX_DRAIN_H

#include "unmux.h"

#ifdef UNMUX_PREFIX
#define unmux_drain UNMUX_SYMBOL_(unmux_drain)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The work that a turn may still do; it is spent when either count is 0. It takes both to bound a
 * turn: 64 KiB can hold 8,192 frames, and one frame can be gigabytes. So always set both, to
 * SIZE_MAX if you want no limit. */
typedef struct unmux_budget {
    size_t bytes;  /* of input, headers included */
    size_t frames; /* every piece offered to the sink counts as one */
} unmux_budget;

/* Under half a millisecond of work for a cheap sink, which hides most of what yielding costs. A
 * costly sink, or a need to answer sooner, calls for less. */
#define UNMUX_TURN_BYTES 262144
#define UNMUX_TURN_FRAMES 4096

/* Returns how many of the piece's bytes it took. Taking fewer than all pushes back, and the rest is
 * offered again by the next drain. A negative number, such as write()'s -1, says that the sink has
 * failed: nothing is taken, and the drain returns UNMUX_FAILED with the decoder still sound. (So
 * for EAGAIN, return 0.) An
 * empty piece is always taken. A sink must not use or free the decoder, input or budget of the
 * drain that called it. */
typedef size_t unmux_sink(void *context, const unmux_piece *piece);

/* Feeds the input to the sink, and subtracts the work from the budget. A null budget has no limit.
 * Returns UNMUX_NEED_INPUT (also when the last byte spends the budget), UNMUX_YIELDED,
 * UNMUX_BLOCKED or UNMUX_FAILED. Constant time per piece. */
unmux_status unmux_drain(unmux_decoder *decoder, unmux_input *input, unmux_budget *budget,
                         unmux_sink *sink, void *context);

#ifdef __cplusplus
}
#endif

#endif
