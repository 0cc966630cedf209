/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors
 *
 * The split: copies payloads into a stdout and a stderr buffer, in bulk. Needs unmux.[ch].
 */
#ifndef UNMUX_SPLIT_H
#define UNMUX_SPLIT_H

#include "unmux.h"

#ifdef UNMUX_PREFIX
#define unmux_split UNMUX_SYMBOL_(unmux_split)
#define unmux_fastest_path UNMUX_SYMBOL_(unmux_fastest_path)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A caller's buffer. The split appends at `size`, and may scribble anywhere from there up to
 * `capacity`. It must not overlap the input or the other output. */
typedef struct unmux_output {
    uint8_t *data;
    size_t size;
    size_t capacity;
} unmux_output;

/* Instruction sets. Every path gives the same result. */
typedef enum unmux_path {
    UNMUX_PORTABLE,
    UNMUX_AVX2
} unmux_path;

/* Where a split goes. It keeps no state between calls, so connections may share one. */
typedef struct unmux_splitter {
    unmux_output *out;   /* streams 0 and 1 */
    unmux_output *err;   /* stream 2; the same pointer as `out` merges them in wire order */
    unmux_path path;     /* UNMUX_PORTABLE, or what unmux_fastest_path() returned */
    unmux_piece message; /* after UNMUX_MESSAGE: a piece of a daemon-error frame */
} unmux_splitter;

/* The best path that this build and CPU can run. Asking the CPU can take tens of microseconds in a
 * virtual machine, so ask once. */
unmux_path unmux_fastest_path(void);

/* Copies payloads to the outputs, in time linear in the input. Returns UNMUX_NEED_INPUT,
 * UNMUX_BLOCKED (the next byte's output is full: empty it), UNMUX_MESSAGE or UNMUX_FAILED. Whatever
 * the status, the outputs hold every byte that came before. It is fastest when each output has as
 * much room as the input has bytes. */
unmux_status unmux_split(unmux_decoder *decoder, unmux_input *input, unmux_splitter *splitter);

#ifdef __cplusplus
}
#endif

#endif
