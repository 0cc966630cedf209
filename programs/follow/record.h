/* Finds the records in a log that has timestamps. A record is a frame, or a TTY's line. */
#ifndef FOLLOW_RECORD_H
#define FOLLOW_RECORD_H

#include "unmux.h"

/* Zero it, and set the decoder's mode. */
typedef struct record_scanner {
    unmux_decoder decoder;
    uint8_t stamp[sizeof "2026-01-02T03:04:05.000000006+07:00"];
    size_t stamp_size;
    bool in_text;
} record_scanner;

/* Some bytes as they were sent, with any header. They lie within one record. */
typedef struct record_part {
    unmux_input wire;
    bool stamped; /* the record's text comes next */
    int64_t time; /* if so, its timestamp. Only a daemon's error has none, and then it is 0 */
    bool last;    /* it ends its record */
} record_part;

/* Takes at least one byte from an input that has any. */
record_part record_scan(record_scanner *s, unmux_input *input);

#endif
