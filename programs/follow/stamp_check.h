/* Finds out who wrote a timestamp inside a TTY's line. If the log still holds it when the daemon
 * adds no timestamps, the container did.
 *
 * Each request makes the daemon search its log, and a container may print a time on every line. So
 * after a timestamp that proved to be text, the next request is for the rest of the log. That one
 * answer serves for each later timestamp too, until one is not in it. */
#ifndef FOLLOW_STAMP_CHECK_H
#define FOLLOW_STAMP_CHECK_H

#include "reader.h"

typedef enum check_scope {
    NO_CHECK,
    ONE_LINE,
    REST_OF_LOG
} check_scope;

typedef struct stamp_check {
    check_scope scope; /* of the answer that is being searched */
    bool was_text;     /* the last timestamp that was sought */
    bool has_line;     /* the text before the timestamp has come, so the record is still there */
    unmux_input unsearched;
    uint8_t inbox[LONGEST_STAMP + LONGEST_FEED];
} stamp_check;

/* Prepares for a new answer, and chooses its scope. */
void stamp_check_start(stamp_check *c);

/* Copies up to LONGEST_FEED bytes of the answer, all or none. */
bool stamp_check_feed(stamp_check *c, unmux_input bytes);

/* Searches on for the record's timestamp. After false, there is room for another feed. */
bool stamp_check_find(stamp_check *c, const last_stamp *line, const record *r);

static inline bool stamp_check_has_room(const stamp_check *c)
{
    return c->scope != NO_CHECK && c->unsearched.size <= LONGEST_STAMP;
}

#endif
