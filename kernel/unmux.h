/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors
 *
 * unmux: an incremental decoder for Docker's multiplexed stream.
 *
 * A frame is `stream, 0, 0, 0, length (32 bits, big-endian)` and then `length` bytes of payload.
 * The decoder turns reads of any size into pieces of those payloads. How the input is cut into
 * reads never changes the bytes, the frame boundaries or the verdict.
 *
 * The caller owns all memory. Nothing here allocates, blocks or touches shared state, so separate
 * decoders may run on separate threads. Pointer arguments must not be null unless a call says so.
 */
#ifndef UNMUX_H
#define UNMUX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UNMUX_VERSION UNMUX_RELEASE_(UNMUX_TEXT_)          /* "major.minor.patch" */
#define UNMUX_VERSION_NUMBER UNMUX_RELEASE_(UNMUX_NUMBER_) /* for #if */

#define UNMUX_RELEASE_(as) as(1, 3, 0)
#define UNMUX_TEXT_(major, minor, patch) #major "." #minor "." #patch
#define UNMUX_NUMBER_(major, minor, patch) (10000 * (major) + 100 * (minor) + (patch))

/* To link two copies into one program, compile one, and its callers, with -DUNMUX_PREFIX=my_. */
#ifdef UNMUX_PREFIX
#define UNMUX_PASTE_(prefix, name) prefix##name
#define UNMUX_EXPAND_(prefix, name) UNMUX_PASTE_(prefix, name)
#define UNMUX_SYMBOL_(name) UNMUX_EXPAND_(UNMUX_PREFIX, name)
#define unmux_next UNMUX_SYMBOL_(unmux_next)
#define unmux_put_back UNMUX_SYMBOL_(unmux_put_back)
#define unmux_finish UNMUX_SYMBOL_(unmux_finish)
#define unmux_strerror UNMUX_SYMBOL_(unmux_strerror)
#define unmux_encode_header UNMUX_SYMBOL_(unmux_encode_header)
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define UNMUX_HEADER_SIZE 8

typedef enum unmux_stream {
    UNMUX_STDIN, /* clients print it on stdout */
    UNMUX_STDOUT,
    UNMUX_STDERR,
    UNMUX_DAEMON_ERROR /* the daemon's own message: report it, as the output is incomplete */
} unmux_stream;

typedef enum unmux_mode {
    UNMUX_FRAMED,
    UNMUX_RAW, /* a TTY: every byte is stdout, and there are no frames to start or end */
    /* Becomes raw as soon as one of the first four bytes rules out a header, and framed if none
     * does. TTY output can look like a header, so state the mode when you know it. */
    UNMUX_AUTO
} unmux_mode;

typedef enum unmux_error {
    UNMUX_OK,
    UNMUX_BAD_STREAM,
    UNMUX_BAD_PADDING,
    UNMUX_TOO_LONG,
    UNMUX_CUT_HEADER, /* only unmux_finish() reports the two cuts */
    UNMUX_CUT_PAYLOAD
} unmux_error;

/* Why a call that loops over the input (drain, split, lines) came back, and what to do next. */
typedef enum unmux_status {
    UNMUX_NEED_INPUT, /* the input is used up: read more, or call unmux_finish() */
    UNMUX_YIELDED,    /* the budget is spent: call again next turn with the rest of the input */
    UNMUX_BLOCKED,    /* the sink or output is full: call again with the rest once it has room */
    UNMUX_MESSAGE,    /* split only: report the daemon's message, then call again */
    UNMUX_FAILED      /* stop: the decoder has an error or, if it has none, the sink has failed */
} unmux_status;

/* One per connection. Zeroed, it is ready for framed input. It holds no pointers. */
typedef struct unmux_decoder {
    /* Set these before the first byte. */
    unmux_mode mode;
    uint32_t max_frame; /* a longer payload is UNMUX_TOO_LONG; 0 means no limit */

    /* Read these at any time. */
    uint64_t offset;    /* wire bytes consumed; after an error, where the bad header starts */
    unmux_error error;  /* sticky */
    uint32_t remaining; /* once a header is complete: bytes of its payload not yet delivered */
    uint8_t stream;     /* once a header is complete: its unmux_stream */

    uint8_t seen_, length_[4]; /* private */
} unmux_decoder;

/* The caller's unread bytes. Calls advance it; whatever they leave must be offered again. */
typedef struct unmux_input {
    const uint8_t *data; /* may be null when size is 0 */
    size_t size;
} unmux_input;

/* Part or all of one frame's payload. It points into the input, so it is valid for as long as those
 * bytes are. (Up to three bytes that auto mode held from an earlier read point to constants.) */
typedef struct unmux_piece {
    const uint8_t *data;
    size_t size; /* 0 only for an empty frame, which yields exactly one piece */
    unmux_stream stream;
    bool first; /* it starts its frame */
    bool last;  /* it ends its frame */
} unmux_piece;

/* Takes the next piece from the input, in constant time, without reading or waiting for the
 * payload. Returns false when the input is used up, or when decoder->error is set. */
bool unmux_next(unmux_decoder *decoder, unmux_input *input, unmux_piece *piece);

/* Keeps the first `taken` bytes of the piece that unmux_next() has just returned, and puts the rest
 * back to be returned again. If all of it is taken, nothing changes. */
void unmux_put_back(unmux_decoder *decoder, unmux_input *input, const unmux_piece *piece,
                    size_t taken);

/* The verdict if the input ends here: UNMUX_OK, the sticky error, or a cut at decoder->offset.
 * In auto mode, one to three bytes that could still start a header are a cut header. It judges only
 * the framing, so a stream that carried a daemon error can be UNMUX_OK. */
unmux_error unmux_finish(const unmux_decoder *decoder);

/* A constant message for the error, with no offset and no newline. */
const char *unmux_strerror(unmux_error error);

/* Writes the header of a frame with `length` bytes of payload. */
void unmux_encode_header(uint8_t header[UNMUX_HEADER_SIZE], unmux_stream stream, uint32_t length);

/* ---- Private: the two grammars, here because every other pair has this header ---- */

#define UNMUX_LENGTH_AT_ 4

static inline uint32_t unmux_word_(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return a << 24 | b << 16 | c << 8 | d;
}

/* A header's first four bytes: its stream, or more than 255 if the padding is not zero. */
static inline uint32_t unmux_read_stream_(const uint8_t bytes[4])
{
    return unmux_word_(bytes[3], bytes[2], bytes[1], bytes[0]);
}

/* Its last four. */
static inline uint32_t unmux_read_length_(const uint8_t bytes[4])
{
    return unmux_word_(bytes[0], bytes[1], bytes[2], bytes[3]);
}

/* The longest timestamp, with 0 for any digit, and places in it. Others have a shorter fraction or
 * none, a minus for the plus, or Z for the whole zone. */
#define UNMUX_LOCAL_TIME_ "0000-00-00T00:00:00.000000000"
#define UNMUX_STAMP_ UNMUX_LOCAL_TIME_ "+00:00 "
enum {
    UNMUX_POINT_ = 19,
    UNMUX_ZONE_ = 29,
    UNMUX_SPACE_ = 35,
    UNMUX_NO_STAMP_ = 255
};

/* The place after `c` in a timestamp that has reached `at`, or UNMUX_NO_STAMP_. */
static inline int unmux_scan_stamp_(int at, uint8_t c)
{
    if ((c >= '0' && c <= '9' ? '0' : c) == (UNMUX_STAMP_)[at])
        return at + 1;
    if (at < UNMUX_POINT_ || at == UNMUX_POINT_ + 1 || at > UNMUX_ZONE_)
        return UNMUX_NO_STAMP_;
    return c == 'Z' ? UNMUX_SPACE_ : c == '+' || c == '-' ? UNMUX_ZONE_ + 1 : UNMUX_NO_STAMP_;
}

#ifdef __cplusplus
}
#endif

#endif
