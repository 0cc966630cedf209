/* Cuts a log into records: the units that the daemon stores, each a timestamp and some text.
 *
 * A frame is one record. A TTY's log has no frames, so it is cut after each newline, and before
 * anything that looks like the daemon's timestamp. The cuts depend on the bytes alone, so every
 * answer gives the same records, wherever it starts. */
#ifndef FOLLOW_RECORD_H
#define FOLLOW_RECORD_H

#include "unmux.h"

#define SECOND INT64_C(1000000000) /* times are in nanoseconds since 1970 */

enum {
    LONGEST_STAMP = sizeof "2026-01-02T03:04:05.000000006+07:00 " - 1,
    FRAGMENT = 16384,        /* where dockerd cuts a long line */
    LONGEST_RECORD = 1 << 16 /* a longer one is cut, and the rest has no stamp */
};

typedef enum record_start {
    AT_BOUNDARY, /* at the start of a frame or of a TTY's line */
    IN_LINE,     /* at a timestamp inside a TTY's line, which may be the container's own text */
    IN_RECORD    /* after LONGEST_RECORD bytes */
} record_start;

/* It points into the scanner, and is valid until the scanner's next call. */
typedef struct record {
    unmux_stream stream;
    record_start start;
    const uint8_t *data; /* the timestamp, and then the text */
    size_t size;
    size_t stamp_size; /* 0 if it has no timestamp */
    int64_t time;
} record;

typedef struct record_scanner {
    unmux_decoder decoder;
    unmux_stream stream;
    record_start start;
    record_start next_start;
    size_t size;      /* of the bytes gathered */
    size_t delivered; /* how many of them were the last record */
    uint8_t bytes[LONGEST_RECORD];
} record_scanner;

void scanner_open(record_scanner *s, unmux_mode mode);

/* Takes input up to the end of a record. Returns false if the input ends first, or is malformed. */
bool scan_record(record_scanner *s, unmux_input *input, record *out);

/* Ends the unfinished record, as the end of a TTY's log does. Returns false if there is none. */
bool scan_last_record(record_scanner *s, record *out);

/* Gives the unfinished record, and leaves it so. Returns false if there is none. */
bool peek_record(const record_scanner *s, record *out);

static inline bool ends_line(const record *r)
{
    return r->data[r->size - 1] == '\n';
}

#endif
