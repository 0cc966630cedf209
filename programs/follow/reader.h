/* Reads one answer of a log: skips up to the position, and shows what comes after it. */
#ifndef FOLLOW_READER_H
#define FOLLOW_READER_H

#include "assembler.h"
#include "position.h"

#define ALL_LINES INT64_MAX /* as a tail */

enum {
    LONGEST_FEED = 1 << 14,
    LONGEST_MESSAGE = 1 << 12
};

/* What can be wrong with an answer. */
typedef enum flaw {
    SOUND,
    REPEATS,    /* dockerd's live log can send a record twice as it rotates */
    RAGGED_END, /* podman's snapshot can go on past its tail, after a hole */
    TEARS       /* podman's live log can tear or skip any record, so none of it is shown */
} flaw;

typedef struct read_plan {
    unmux_mode mode;
    flaw flaw;
    int64_t tail;       /* that was asked for */
    anchor anchor;      /* of the answer's first record */
    position *position; /* moves with each record that is shown. If it is null, none is */
    bool all_new;       /* the answer starts at the position */
    bool spans_runs;    /* a run may begin among its new records */
    uint64_t expected;  /* the fingerprint of a record to look out for */
} read_plan;

typedef struct read_result {
    bool found;            /* the position */
    bool found_expected;   /* the record */
    int64_t expected_time; /* and its time */
    bool is_cut;           /* the rest of the answer is left out */
    int64_t records;       /* shown or not */
    int64_t lines;         /* the records that end one */
    int64_t shown;
    int64_t first_time; /* of the first record */
    position reached;   /* until it is found */
    miss nearest;
    size_t error_size; /* of the daemon's error, or 0 */
} read_result;

typedef enum read_status {
    READ_ALL,      /* all that was fed has been read */
    READ_YIELDED,  /* the budget is spent */
    READ_UNSURE,   /* set `origin`, for the timestamp of `record` */
    READ_SUSPECT,  /* the next record may be repeated or torn, so trust no more of the answer */
    READ_MALFORMED /* see the scanner's decoder */
} read_status;

/* Zero it, and set up its assembler. */
typedef struct reader {
    read_plan plan;
    read_result result;
    bool unstamped; /* the daemon ignores the request for timestamps */

    record record;
    uint64_t fingerprint; /* of `record` */
    bool holding;         /* `record` has yet to be shown */
    stamp_origin origin;  /* of its timestamp */
    unmux_input unread;

    char error[LONGEST_MESSAGE + 1];
    uint8_t inbox[2 * LONGEST_FEED];
    record_scanner scanner;
    assembler assembler;
} reader;

void reader_start(reader *r, read_plan plan);

/* Copies up to LONGEST_FEED bytes, all or none. There is room after READ_ALL. */
bool reader_feed(reader *r, unmux_input bytes);

/* Reads what was fed. `ended` says that the answer is complete. */
read_status reader_read(reader *r, unmux_budget *budget, bool ended);

/* After READ_ALL: the daemon has fallen silent. Returns whether the position has been found and no
 * record is unfinished, as a TTY's last one is if it has no newline. */
bool reader_note_silence(reader *r);

/* The answer is abandoned for good, so this shows as much of an unfinished record as has come. */
void reader_salvage(reader *r);

/* Whether all that was fed has been scanned. */
static inline bool reader_is_empty(const reader *r)
{
    return r->unread.size == 0;
}

#endif
