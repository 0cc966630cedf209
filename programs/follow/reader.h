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

typedef struct read_plan {
    unmux_mode mode;
    bool from_start;    /* no requested record comes before the answer */
    position *position; /* moves with each record that is shown. If it is null, none is */
    bool all_new;       /* the answer starts at the position */
    bool untrusted;     /* no new record may be shown */
    bool may_repeat;    /* the daemon may send a record twice */
    int64_t run;        /* when the run that was last inspected began */
    int64_t opened;     /* the daemon's clock when it answered, or later */
    uint64_t expected;  /* the fingerprint of a record to look out for */
    int64_t tail;       /* that was asked for */
    bool ragged; /* what follows that record, or the tail, may be torn or come after a hole */
} read_plan;

typedef struct read_result {
    bool found;          /* the position */
    bool found_expected; /* the record */
    int64_t expected_time;
    bool is_cut;     /* the rest of a ragged answer is left out */
    bool miscounted; /* a vague position was found in a longer streak */
    int64_t records; /* shown or not */
    int64_t lines;   /* the records that end one */
    int64_t shown;
    int64_t first_time; /* of the first record */
    position reached;   /* until it is found */
    position nearest;   /* the nearest miss, if it is not UNRELATED */
    likeness nearness;
    size_t error_size; /* of the daemon's error, or 0 */
} read_result;

typedef enum read_status {
    READ_ALL,       /* all that was fed has been read */
    READ_YIELDED,   /* the budget is spent */
    READ_UNSURE,    /* call reader_resolve() about the timestamp of `record` */
    READ_UNTRUSTED, /* a new record has come, which the plan forbids it to show */
    READ_REPEATED,  /* the daemon may have gone back in the log, so trust no more of the answer */
    READ_GAP,       /* a record that was shown in part has gone: finish its line, and read on */
    READ_MALFORMED, /* see the scanner's decoder */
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
    bool inside_streak;   /* of a vague position, all of which is skipped */
    int needless_doubts;  /* timestamps in a row that proved to be text */
    uint64_t salvaged;    /* the fingerprint of the start of a record that was shown early */
    unmux_input unread;

    char error[LONGEST_MESSAGE];
    uint8_t inbox[2 * LONGEST_FEED];
    record_scanner scanner;
    assembler assembler;
} reader;

void reader_start(reader *r, read_plan plan);

/* Copies up to LONGEST_FEED bytes, all or none. There is room after READ_ALL. */
bool reader_feed(reader *r, unmux_input bytes);

/* Reads what was fed. Skipping costs only bytes, so a budget with no frames skips but never shows.
 * `ended` says that the answer is complete. */
read_status reader_read(reader *r, unmux_budget *budget, bool ended);

void reader_resolve(reader *r, stamp_origin origin);

/* After READ_ALL: the daemon has sent all that it has for now. */
void reader_note_pause(reader *r);

/* After READ_ALL: the position may be at a TTY's last record, whose end only the next one shows. */
void reader_search_unfinished(reader *r);

/* Gives the assembler as much of an unfinished record as has come. */
void reader_salvage(reader *r);

/* Whether all that was fed has been scanned. */
static inline bool reader_is_empty(const reader *r)
{
    return r->unread.size == 0;
}

#endif
