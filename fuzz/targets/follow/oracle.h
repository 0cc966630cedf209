/* Judges what the follower shows against the model daemon's logs. */
#ifndef FOLLOW_MODEL_ORACLE_H
#define FOLLOW_MODEL_ORACLE_H

#include "daemon.h"

/* What is known, and owed, of one container. */
typedef struct account {
    int known_runs;    /* the follower has been told of these, by an event or an inspection */
    int first_allowed; /* no earlier record is in the tail */
    int first_owed;    /* no client can tell that an earlier one is missing */
    bool end_was_lost; /* dockerd has ended a live answer early, which a removal would make final */
    int last_shown[2]; /* on stdout and stderr: a record's number, plus 1 */
    uint8_t shown[MOST_RECORDS];
} account;

typedef struct oracle {
    const model_daemon *daemon;
    int64_t since;
    account accounts[MOST_CONTAINERS];
    bool reported; /* that lines may be missing */
    size_t size[2];
    char line[2][MOST_RECORDS * FRAGMENT + 1]; /* the parts so far, on stdout and stderr */
} oracle;

void oracle_open(oracle *o, const model_daemon *d, int64_t since);

/* Checks that the line is new, in order and unaltered. */
void oracle_see_line(oracle *o, const unmux_line *line);

/* The first record of the container that is owed and has not been shown, or the size of its log. */
int oracle_first_unshown(const oracle *o, const model_container *c);

/* Checks that every line that is owed has been shown, unless there was a report. */
void oracle_close(oracle *o);

#endif
