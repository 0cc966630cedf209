/* Compares lines with the reference model's. */
#ifndef FUZZ_LINE_ORACLE_H
#define FUZZ_LINE_ORACLE_H

#include "fuzz/model/reference_lines.h"
#include "harness.h"
#include "unmux_lines.h"

/* Flags in the head's first setting. */
enum {
    TIMESTAMPS = 1,
    DETAILS = 2,
    SPLIT_STAMPS = 8
};

typedef struct expected_lines {
    ref_lines ref;
    bool more;     /* lines are still to end */
    ref_line line; /* the next of them */
    bool open;     /* its first part has been delivered */
    size_t done;   /* text delivered of that line */
    size_t total;  /* and of all */
} expected_lines;

typedef struct line_oracle {
    expected_lines streams[2]; /* stdout and stderr */
    fuzz_oracle messages;
    bool flushing; /* the target sets it around unmux_flush_lines() */
} line_oracle;

/* Sets up the kernel's lines and their oracle. settings[1] and [2] give the buffers' capacities
 * (without a scale, plus 1), which AGE_OF_BUFFER enlarges. Neither gets less than `least`. */
void open_lines(line_oracle *oracle, unmux_lines *lines, const fuzz_input *input,
                const ref_stream *ref, size_t least);

/* The sink has taken this line or part. */
void expect_line(line_oracle *oracle, const unmux_line *line);

/* Every line whose newline comes before this place in the body has been delivered. */
void expect_lines_before(const line_oracle *oracle, const uint8_t *place);

/* All has been delivered that a flush must, when `so_far` is the input that has been drained. */
void expect_flushed(const line_oracle *oracle, const ref_stream *so_far);

void expect_no_more_lines(line_oracle *oracle);

#endif
