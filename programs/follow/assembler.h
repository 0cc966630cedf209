/* Joins the records that are new into lines. They may come from many answers, so each is framed
 * again, as part of one unbroken stream for the kernel. */
#ifndef FOLLOW_ASSEMBLER_H
#define FOLLOW_ASSEMBLER_H

#include "record.h"
#include "unmux_lines.h"

enum {
    LONGEST_LINE = 1 << 18,
    LINE_CAPACITY = LONGEST_LINE + 2 * LONGEST_STAMP
};

/* The last record of a stream that the daemon stamped. */
typedef struct last_stamp {
    uint8_t bytes[LONGEST_STAMP];
    size_t size;
    int64_t time;
    size_t text_size;              /* what has followed it */
    bool line_open;                /* more text may follow it */
    bool unfinished;               /* that text ends in no newline */
    bool line_long;                /* it is on a later fragment of a long line */
    uint8_t ending[LONGEST_STAMP]; /* of that text */
    size_t ending_size;
} last_stamp;

typedef struct assembler {
    /* Set these, and zero the rest. `show` gets each line, or each part of one. */
    void (*show)(void *context, const unmux_line *line);
    void *context;
    int64_t since; /* records from before this are left out; 0 for none */
    bool restamps; /* each fragment of a line has a new timestamp, as from podman and journald */

    last_stamp last[2]; /* of stdout and of stderr */
    unmux_decoder decoder;
    unmux_lines lines;
    unmux_input undrained;
    uint8_t frame[UNMUX_HEADER_SIZE + LONGEST_STAMP + LONGEST_RECORD];
    uint8_t out[LINE_CAPACITY];
    uint8_t err[LINE_CAPACITY];
} assembler;

typedef enum stamp_origin {
    FROM_DAEMON,
    FROM_CONTAINER, /* it is text, or there is none */
    FROM_EITHER     /* only the daemon can tell */
} stamp_origin;

static inline const last_stamp *assembler_last(const assembler *a, unmux_stream stream)
{
    return &a->last[stream == UNMUX_STDERR];
}

/* Who wrote a record's timestamp. `spans_runs` says that the record may be the first of a run. */
stamp_origin assembler_judge_stamp(const assembler *a, const record *r, bool spans_runs);

/* Takes a record. Its lines come from assembler_drain(), which must return true before any other
 * call. */
void assembler_add(assembler *a, const record *r, stamp_origin origin);
bool assembler_drain(assembler *a, unmux_budget *budget);

/* Whether either stream has an unfinished line. */
bool assembler_in_line(const assembler *a);

/* The log ended here, so the next record's timestamp is the daemon's. */
void assembler_note_end(assembler *a);

/* Shows the unfinished lines. They may go on after a flush, but not after a finish. */
void assembler_flush(assembler *a);
void assembler_finish(assembler *a);

#endif
