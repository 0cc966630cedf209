/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors */
#include "unmux.h"

/* seen_ counts the header's bytes, then marks the payload's progress. In raw mode it counts the
 * bytes that auto mode consumed before it decided, which are still to be delivered. */
enum {
    BEFORE_PAYLOAD = UNMUX_HEADER_SIZE,
    IN_PAYLOAD
};

/* Those bytes can only be a stream and its padding, so they need no buffer. */
static const uint8_t held[16] = {0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0};

static void advance(unmux_decoder *d, unmux_input *in, size_t size)
{
    in->data += size;
    in->size -= size;
    d->offset += size;
}

/* The copy costs nothing, and spares the proof a pointer into the decoder. */
static uint32_t gathered_length(const unmux_decoder *d)
{
    const uint8_t bytes[4] = {d->length_[0], d->length_[1], d->length_[2], d->length_[3]};

    return unmux_read_length_(bytes);
}

static bool too_long(const unmux_decoder *d, uint32_t length)
{
    return d->max_frame != 0 && length > d->max_frame;
}

static void fail(unmux_decoder *d, unmux_error error)
{
    d->error = error;
    d->offset -= d->seen_;
}

/* Consumes one byte of a header, or fails, or finds that the input is raw. */
static void read_header_byte(unmux_decoder *d, unmux_input *in)
{
    uint8_t byte = in->data[0];

    if (d->seen_ < UNMUX_LENGTH_AT_ && byte > (d->seen_ == 0 ? UNMUX_DAEMON_ERROR : 0)) {
        if (d->mode == UNMUX_AUTO)
            d->mode = UNMUX_RAW;
        else
            fail(d, d->seen_ == 0 ? UNMUX_BAD_STREAM : UNMUX_BAD_PADDING);
        return;
    }
    if (d->seen_ == 0)
        d->stream = byte;
    if (d->seen_ == UNMUX_LENGTH_AT_ - 1)
        d->mode = UNMUX_FRAMED;
    if (d->seen_ >= UNMUX_LENGTH_AT_)
        d->length_[d->seen_ - UNMUX_LENGTH_AT_] = byte;
    d->seen_++;
    advance(d, in, 1);
    if (d->seen_ < BEFORE_PAYLOAD)
        return;
    d->remaining = gathered_length(d);
    if (too_long(d, d->remaining))
        fail(d, UNMUX_TOO_LONG);
}

static bool next_raw(unmux_decoder *d, unmux_input *in, unmux_piece *piece)
{
    if (in->size == 0)
        return false;
    if (d->seen_ > 0) {
        *piece = (unmux_piece){held + 4 * (size_t)d->stream, d->seen_, UNMUX_STDOUT, false, false};
        d->seen_ = 0;
    } else {
        *piece = (unmux_piece){in->data, in->size, UNMUX_STDOUT, false, false};
        advance(d, in, in->size);
    }
    return true;
}

static bool next_payload(unmux_decoder *d, unmux_input *in, unmux_piece *piece)
{
    const uint32_t size = d->remaining < in->size ? d->remaining : (uint32_t)in->size;
    const bool first = d->seen_ == BEFORE_PAYLOAD, last = size == d->remaining;

    if (size == 0 && !last)
        return false;
    *piece = (unmux_piece){in->data, size, (unmux_stream)d->stream, first, last};
    d->remaining -= size;
    d->seen_ = last ? 0 : IN_PAYLOAD;
    advance(d, in, size);
    return true;
}

/* Handles every state and every input. */
static bool next_any(unmux_decoder *d, unmux_input *in, unmux_piece *piece)
{
    while (d->seen_ < BEFORE_PAYLOAD && d->mode != UNMUX_RAW && !d->error && in->size > 0)
        read_header_byte(d, in);
    if (d->mode == UNMUX_RAW)
        return next_raw(d, in, piece);
    return !d->error && d->seen_ >= BEFORE_PAYLOAD && next_payload(d, in, piece);
}

bool unmux_next(unmux_decoder *d, unmux_input *in, unmux_piece *piece)
{
    if (d->seen_ > 0 || d->mode != UNMUX_FRAMED || d->error || in->size < UNMUX_HEADER_SIZE)
        return next_any(d, in, piece);

    /* A shortcut for the usual case, a good frame that lies whole in the input. */
    const uint8_t *h = in->data;
    const uint32_t stream = unmux_read_stream_(h);
    const uint32_t length = unmux_read_length_(h + UNMUX_LENGTH_AT_);

    if (stream > UNMUX_DAEMON_ERROR || length > in->size - UNMUX_HEADER_SIZE || too_long(d, length))
        return next_any(d, in, piece);
    d->stream = (uint8_t)stream;
    advance(d, in, UNMUX_HEADER_SIZE);
    advance(d, in, length);
    *piece = (unmux_piece){h + UNMUX_HEADER_SIZE, length, (unmux_stream)stream, true, true};
    return true;
}

void unmux_put_back(unmux_decoder *d, unmux_input *in, const unmux_piece *piece, size_t taken)
{
    if (taken >= piece->size)
        return;
    const size_t rest = piece->size - taken;

    if (d->mode != UNMUX_RAW) {
        d->remaining += (uint32_t)rest;
        d->seen_ = piece->first && taken == 0 ? BEFORE_PAYLOAD : IN_PAYLOAD;
    } else if (in->size > 0) { /* held bytes: any other raw piece takes the whole input */
        d->seen_ = (uint8_t)rest;
        if (taken > 0)
            d->stream = 0; /* only padding is left */
        return;
    }
    in->data -= rest;
    in->size += rest;
    d->offset -= rest;
}

unmux_error unmux_finish(const unmux_decoder *d)
{
    if (d->error || d->mode == UNMUX_RAW || d->seen_ == 0)
        return d->error;
    return d->seen_ < BEFORE_PAYLOAD ? UNMUX_CUT_HEADER : UNMUX_CUT_PAYLOAD;
}

const char *unmux_strerror(unmux_error error)
{
    switch (error) {
    case UNMUX_OK:
        return "no error";
    case UNMUX_BAD_STREAM:
        return "unknown stream in a header";
    case UNMUX_BAD_PADDING:
        return "non-zero padding in a header";
    case UNMUX_TOO_LONG:
        return "frame longer than the limit";
    case UNMUX_CUT_HEADER:
        return "input truncated in a header";
    case UNMUX_CUT_PAYLOAD:
        return "input truncated in a payload";
    }
    return "unknown error";
}

void unmux_encode_header(uint8_t header[UNMUX_HEADER_SIZE], unmux_stream stream, uint32_t length)
{
    header[0] = (uint8_t)stream;
    header[1] = header[2] = header[3] = 0;
    header[4] = (uint8_t)(length >> 24);
    header[5] = (uint8_t)(length >> 16);
    header[6] = (uint8_t)(length >> 8);
    header[7] = (uint8_t)length;
}
