/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors
 *
 * The pump: all that a host does for one connection between reading it and closing it. It keeps
 * what is left over, drains, and finishes the last lines. A host that has a descriptor lets it
 * read; one that is handed its bytes by a callback feeds it. Needs unmux.[ch], unmux_drain.[ch] and
 * unmux_lines.[ch].
 */
#ifndef UNMUX_PUMP_H
#define UNMUX_PUMP_H

#include "unmux_lines.h"

#ifdef UNMUX_PREFIX
#define unmux_pump UNMUX_SYMBOL_(unmux_pump)
#define unmux_feed UNMUX_SYMBOL_(unmux_feed)
#define unmux_feed_end UNMUX_SYMBOL_(unmux_feed_end)
#define unmux_action_text UNMUX_SYMBOL_(unmux_action_text)
#endif

#ifdef __GNUC__
#define UNMUX_MUST_CHECK_ __attribute__((warn_unused_result))
#else
#define UNMUX_MUST_CHECK_
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Reads up to `size` bytes, which is never 0, without blocking. Like read(), it returns how many,
 * or 0 at the end of the input, or a negative number for an error that closes the connection. For
 * EAGAIN, or any other "nothing yet", it must return UNMUX_WOULD_BLOCK: 0 closes the connection. To
 * pass on bytes that a callback brings, write no read function, and call unmux_feed(). */
typedef ptrdiff_t unmux_read(void *context, uint8_t *buffer, size_t size);
#define UNMUX_WOULD_BLOCK PTRDIFF_MIN

/* What the host does next. From UNMUX_CLOSE_CLEAN on, it closes the connection; test for that with
 * >=, since reasons may be added. Everything that came before has then been delivered, unless the
 * sink failed. Of several reasons it is told the last in this list, where a bad setup counts as a
 * read error. */
typedef enum unmux_action {
    UNMUX_WAIT_FOR_INPUT, /* the read would block, or all that was fed is drained */
    UNMUX_CALL_AGAIN,     /* the budget is spent: a serve function returns UNMUX_YIELDED */
    UNMUX_WAIT_FOR_SINK,  /* stop watching the input, and call again when the sink has room */
    UNMUX_CLOSE_CLEAN,
    UNMUX_CLOSE_DAEMON_ERROR, /* the sink was given its message */
    UNMUX_CLOSE_TRUNCATED,    /* unmux_finish() and the decoder's offset say where */
    UNMUX_CLOSE_READ_ERROR,
    UNMUX_CLOSE_MALFORMED, /* see the decoder's error and offset */
    UNMUX_CLOSE_SINK_FAILED,
    UNMUX_CLOSE_BAD_SETUP /* no sink, an unfit line buffer, or a feed that could never fit */
} unmux_action;

/* Zero it, then set a sink and the buffer; `read`, unless it is fed; for a line sink, the two
 * buffers of `lines`; and for a TTY, the decoder's mode. */
typedef struct unmux_connection {
    unmux_read *read; /* null means that it is fed */
    unmux_sink *sink;
    unmux_line_sink *line_sink; /* used in place of `sink`, if it is set */
    void *context;              /* passed to all three */

    /* Between calls the host may change the buffer, so long as the bytes of `input` stay where they
     * are. There are none after UNMUX_WAIT_FOR_INPUT, so an idle connection needs no buffer. To
     * read with none is a read error. */
    uint8_t *buffer;
    size_t capacity;
    unmux_input input; /* read or fed, and not yet drained */

    unmux_decoder decoder;

    /* For a line sink. It needs both buffers, or for a TTY the first. With `timestamps`, each must
     * hold at least the longest timestamp and its space, 36 bytes. Only a connection that reads and
     * expects no prefixes can do without them; a line that spans two reads then comes in parts. */
    unmux_lines lines;

    /* A line sink that has failed sets this and returns false. The pump never calls it again. A
     * sink of pieces can return a negative number instead. */
    bool sink_failed;

    bool daemon_error_, refused_; /* private from here on */
    unmux_action end_, close_;
} unmux_connection;

/* Reads and drains until the budget is spent or it cannot go on, and subtracts the work from the
 * budget. A null budget has no limit. No read is larger than the bytes left in the budget, and the
 * two last lines are free. It is safe to call at any time: once the input has ended it never reads
 * again, and once it has said to close it says the same and does nothing. The read function and the
 * sinks must not free the connection, or change any of it but `sink_failed`. */
unmux_action unmux_pump(unmux_connection *connection, unmux_budget *budget);

/* For a connection with no `read`: copies bytes into its buffer, all of them or none, and calls no
 * sink. After true, wake the connection. False means that there is no room yet, and the bytes are
 * still yours: pause the transfer, resume it at UNMUX_WAIT_FOR_INPUT, and feed them again before
 * any later bytes. A sink must not feed its own connection.
 *
 * `capacity` must cover the most that one callback brings (for libcurl, CURL_MAX_WRITE_SIZE). More
 * could never fit, so it ends the input with UNMUX_CLOSE_BAD_SETUP. After an end, bytes are dropped
 * and the result is true. So when the pump says to close, stop the transfer, paused or not.
 *
 * Bytes that outlive their callback need no copy and no buffer. A host that has such bytes never
 * calls this: it points an empty `input` at them, and leaves them alone until that is empty again
 * or the connection closes. */
UNMUX_MUST_CHECK_ bool unmux_feed(unmux_connection *connection, const void *data, size_t size);

/* Ends the input of a connection with no `read`. Call it once you hold no more bytes, which may be
 * well after the transfer has ended. Then wake the connection, or it never delivers its last lines
 * and never closes. Only the first call counts.
 *
 * The reason to close is UNMUX_CLOSE_READ_ERROR if the transfer was not `complete`, if the last
 * feed was refused, or if more is fed before the pump has closed. */
void unmux_feed_end(unmux_connection *connection, bool complete);

/* A constant message for the action, with no newline. */
const char *unmux_action_text(unmux_action action);

#ifdef __cplusplus
}
#endif

#endif
