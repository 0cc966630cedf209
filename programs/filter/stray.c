#include "stray.h"

#include <ctype.h>

enum {
    CONVINCING_RUN = 3,
    LONG_FRAME = 1024 /* may be a fragment of a line, or a block of exec's output */
};

/* Whether four bytes are a stream and its padding. */
static bool opens_header(uint32_t bytes)
{
    return (bytes & 0xfcffffff) == 0;
}

static void conclude(stray_search *s, uint64_t found)
{
    s->found = found;
    s->over = true;
}

static void note_header(stray_search *s, uint32_t length)
{
    const uint64_t start = s->offset - UNMUX_HEADER_SIZE;

    if (start == s->wrapper_end) {
        conclude(s, start);
        return;
    }
    if (s->run_frames == 0 || start != s->run_end) {
        s->run_start = start;
        s->run_frames = 0;
    }
    s->run_end = s->offset + length;
    s->frame_is_long = length >= LONG_FRAME;
    if (length > 0)
        s->run_frames++;
}

/* Binary files are full of bytes that look like headers, but seldom have lines between them. */
static void follow_run(stray_search *s, uint8_t byte)
{
    const bool ends_frame = s->offset == s->run_end;
    const bool is_binary = s->offset <= s->run_end && byte == 0;
    const bool is_no_line = ends_frame && byte != '\n' && !s->frame_is_long;
    const bool lacks_next_header = s->offset > s->run_end + UNMUX_HEADER_SIZE;

    if (is_binary || is_no_line || lacks_next_header)
        s->run_frames = 0;
    if (ends_frame && s->run_frames >= CONVINCING_RUN)
        conclude(s, s->run_start);
}

/* UTF-8, UTF-16LE, and UTF-16BE with the high byte of its first character. */
static bool is_byte_order_mark(const stray_search *s)
{
    if (s->offset == 2)
        return s->recent == 0xfffe;
    return s->offset == 3 && (s->recent == 0xefbbbf || s->recent == 0xfeff00);
}

static void note_wrapper(stray_search *s, uint8_t byte)
{
    const bool ends_line = (uint16_t)s->recent == ('\r' << 8 | '\n');

    if ((ends_line && !s->line_has_text) || is_byte_order_mark(s))
        s->wrapper_end = s->offset;
    if (ends_line)
        s->line_has_text = false;
    else if (byte != '\r' && !isxdigit(byte))
        s->line_has_text = true;
}

static void scan_byte(stray_search *s, uint8_t byte)
{
    s->recent = s->recent << 8 | byte;
    s->offset++;

    const uint32_t older = (uint32_t)(s->recent >> 32);
    const uint32_t newer = (uint32_t)s->recent;
    const bool input_is_framed = s->offset == 4 && opens_header(newer);

    if (input_is_framed || s->offset > STRAY_WINDOW) {
        conclude(s, 0);
        return;
    }
    follow_run(s, byte);
    /* Stream 0 does not count, since any eight zeros would be a frame. */
    if (s->offset > UNMUX_HEADER_SIZE && opens_header(older) && older != 0)
        note_header(s, newer);
    note_wrapper(s, byte);
}

size_t stray_scan(stray_search *s, unmux_input read)
{
    for (size_t i = 0; i < read.size && !s->over; i++) {
        scan_byte(s, read.data[i]);
        if (s->found)
            return i + 1;
    }
    return read.size;
}

void stray_finish(stray_search *s)
{
    const bool one_whole_frame = s->run_frames == 1 && s->offset == s->run_end;

    if (!s->over && (one_whole_frame || s->run_frames > 1))
        conclude(s, s->run_start);
}
