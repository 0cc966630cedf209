/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors
 *
 * The pump: all that a host does for one connection between reading it and closing it. It reads,
 * keeps what is left over, drains, and finishes the last lines. Needs unmux.[ch], unmux_drain.[ch]
 * and unmux_lines.[ch].
 */
#ifndef UNMUX_PUMP_H
#define UNMUX_PUMP_H

#include "unmux_lines.h"

#ifdef UNMUX_PREFIX
#define unmux_pump UNMUX_SYMBOL_(unmux_pump)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Reads up to `size` bytes, which is never 0, without blocking. Like read(), it returns how many,
 * or 0 at the end of the input, or a negative number for an error that closes the connection. For
 * EAGAIN it must return UNMUX_WOULD_BLOCK instead. */
typedef ptrdiff_t unmux_read(void *context, uint8_t *buffer, size_t size);
#define UNMUX_WOULD_BLOCK PTRDIFF_MIN

/* What the host does next. From UNMUX_CLOSE_CLEAN on, it closes the connection. Everything that
 * came before has then been delivered, unless the sink failed. Of several reasons, it is told the
 * last in this list. */
typedef enum unmux_action {
    UNMUX_WAIT_FOR_INPUT, /* the read would block */
    UNMUX_CALL_AGAIN,     /* the budget is spent: a serve function returns UNMUX_YIELDED */
    UNMUX_WAIT_FOR_SINK,  /* stop watching the input, and call again when the sink has room */
    UNMUX_CLOSE_CLEAN,
    UNMUX_CLOSE_DAEMON_ERROR, /* the sink was given its message */
    UNMUX_CLOSE_TRUNCATED,    /* unmux_finish() and the decoder's offset say where */
    UNMUX_CLOSE_READ_ERROR,
    UNMUX_CLOSE_MALFORMED, /* see the decoder's error and offset */
    UNMUX_CLOSE_SINK_FAILED
} unmux_action;

/* Zero it, then set `read`, a sink and the buffer; for a line sink, the two buffers of `lines`; and
 * for a TTY, the decoder's mode. */
typedef struct unmux_connection {
    unmux_read *read;
    unmux_sink *sink;
    unmux_line_sink *line_sink; /* used in place of `sink`, if it is set */
    void *context;              /* passed to all three */

    /* Between calls the host may change the buffer, so long as the bytes of `input` stay where they
     * are. There are none after UNMUX_WAIT_FOR_INPUT, so an idle connection needs no buffer. To
     * need one and have none is a read error. */
    uint8_t *buffer;
    size_t capacity;
    unmux_input input; /* read, and not yet drained */

    unmux_decoder decoder;
    unmux_lines lines; /* for a line sink */

    /* A line sink that has failed sets this and returns false. The pump never calls it again. A
     * sink of pieces can return a negative number instead. */
    bool sink_failed;

    bool daemon_error_; /* private from here on */
    unmux_action close_;
} unmux_connection;

/* Reads and drains until the budget is spent or it cannot go on, and subtracts the work from the
 * budget. A null budget has no limit. No read is larger than the bytes left in the budget, and the
 * two last lines are free. It is safe to call at any time: once the input has ended it never reads
 * again, and once it has said to close it says the same and does nothing. The read function and the
 * sinks must not free the connection, or change any of it but `sink_failed`. */
unmux_action unmux_pump(unmux_connection *connection, unmux_budget *budget);

#ifdef __cplusplus
}
#endif

#endif
