#include "record.h"

#include <ctype.h>
#include <string.h>

#include "unmux_time.h"

/* How daemons write a timestamp, with 0 for any digit. Only podman gives a zone. */
static const char utc_stamp[] = "0000-00-00T00:00:00.000000000Z ";
static const char zoned_stamp[] = "0000-00-00T00:00:00.000000000+00:00 ";

/* On a TTY, dockerd's error has no stream of its own. It is known by having no timestamp. */
static const char tty_error[] = "Error grabbing logs: ";

static bool matches(const char *pattern, const uint8_t *data)
{
    for (size_t i = 0; pattern[i]; i++) {
        const bool digit = pattern[i] == '0' && isdigit(data[i]);
        const bool sign = pattern[i] == '+' && data[i] == '-';

        if (!digit && !sign && data[i] != (uint8_t)pattern[i])
            return false;
    }
    return true;
}

/* The size of the timestamp that ends the gathered bytes and does not start them, or 0. */
static size_t trailing_stamp(const record_scanner *s)
{
    const uint8_t *end = s->bytes + s->size;

    if (end[-1] != ' ' || s->size <= strlen(utc_stamp))
        return 0;
    const char *pattern = end[-2] == 'Z' ? utc_stamp : zoned_stamp;
    const size_t size = strlen(pattern);

    return s->size > size && matches(pattern, end - size) ? size : 0;
}

static record describe(const record_scanner *s, size_t size)
{
    record r = {.stream = s->stream, .start = s->start, .data = s->bytes, .size = size};
    const uint8_t *space = memchr(r.data, ' ', size < LONGEST_STAMP ? size : LONGEST_STAMP);
    const bool starts_tty_line = s->decoder.mode == UNMUX_RAW && r.start == AT_BOUNDARY;

    if (starts_tty_line && size >= strlen(tty_error) &&
        memcmp(r.data, tty_error, strlen(tty_error)) == 0)
        r.stream = UNMUX_DAEMON_ERROR;
    if (r.stream == UNMUX_DAEMON_ERROR || r.start == IN_RECORD || !space)
        return r;
    if (unmux_parse_time(r.data, size, &r.time))
        r.stamp_size = (size_t)(space + 1 - r.data);
    return r;
}

static bool deliver(record_scanner *s, size_t size, record_start next_start, record *out)
{
    *out = describe(s, size);
    s->delivered = size;
    s->next_start = next_start;
    return true;
}

static void forget_delivered(record_scanner *s)
{
    if (s->delivered == 0)
        return;
    s->size -= s->delivered;
    memmove(s->bytes, s->bytes + s->delivered, s->size);
    s->delivered = 0;
    s->start = s->next_start;
}

/* The bytes up to and including the first `mark`, or all of them. */
static size_t through(uint8_t mark, const uint8_t *data, size_t size)
{
    const uint8_t *found = memchr(data, mark, size);

    return found ? (size_t)(found + 1 - data) : size;
}

/* It takes a word at a time, since a timestamp ends in a space. */
static bool scan_tty(record_scanner *s, unmux_input *input, record *out)
{
    while (input->size > 0) {
        const size_t room = LONGEST_RECORD - s->size;
        const size_t word = through(' ', input->data, input->size < room ? input->size : room);
        const size_t taken = through('\n', input->data, word);

        memcpy(s->bytes + s->size, input->data, taken);
        s->size += taken;
        input->data += taken;
        input->size -= taken;
        if (s->bytes[s->size - 1] == '\n')
            return deliver(s, s->size, AT_BOUNDARY, out);

        const size_t stamp_size = trailing_stamp(s);

        if (stamp_size > 0)
            return deliver(s, s->size - stamp_size, IN_LINE, out);
        if (s->size == LONGEST_RECORD)
            return deliver(s, s->size, IN_RECORD, out);
    }
    return false;
}

static bool scan_frames(record_scanner *s, unmux_input *input, record *out)
{
    unmux_piece piece;

    while (unmux_next(&s->decoder, input, &piece)) {
        const size_t room = LONGEST_RECORD - s->size;
        const size_t taken = piece.size < room ? piece.size : room;

        if (taken == 0) /* an empty frame */
            continue;
        memcpy(s->bytes + s->size, piece.data, taken);
        s->size += taken;
        s->stream = piece.stream == UNMUX_STDIN ? UNMUX_STDOUT : piece.stream;
        unmux_put_back(&s->decoder, input, &piece, taken);
        if (piece.last && taken == piece.size)
            return deliver(s, s->size, AT_BOUNDARY, out);
        if (s->size == LONGEST_RECORD)
            return deliver(s, s->size, IN_RECORD, out);
    }
    return false;
}

void scanner_open(record_scanner *s, unmux_mode mode)
{
    s->decoder = (unmux_decoder){.mode = mode};
    s->stream = UNMUX_STDOUT;
    s->start = AT_BOUNDARY;
    s->size = 0;
    s->delivered = 0;
}

bool scan_record(record_scanner *s, unmux_input *input, record *out)
{
    forget_delivered(s);
    return s->decoder.mode == UNMUX_RAW ? scan_tty(s, input, out) : scan_frames(s, input, out);
}

bool scan_last_record(record_scanner *s, record *out)
{
    forget_delivered(s);
    return s->size > 0 && deliver(s, s->size, IN_LINE, out);
}

bool peek_record(const record_scanner *s, record *out)
{
    *out = describe(s, s->size);
    return s->delivered == 0 && s->size > 0;
}
