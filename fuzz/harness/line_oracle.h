/* Compares lines with the reference model's. */
#ifndef FUZZ_LINE_ORACLE_H
#define FUZZ_LINE_ORACLE_H

#include "fuzz/model/reference_lines.h"
#include "oracle.h"
#include "unmux_lines.h"

typedef struct expected_lines {
    ref_lines ref;
    ref_line line; /* the next to end, if there are `more` */
    bool more, open;
    size_t done, total; /* text delivered: of this line, and of all */
} expected_lines;

typedef struct line_oracle {
    expected_lines streams[2]; /* stdout and stderr */
    fuzz_oracle messages;
    bool flushing; /* the target sets it around unmux_flush_lines() */
} line_oracle;

/* Sets up the kernel's lines and their oracle from the settings. [0]: bit 0 timestamps, bit 1
 * details, bit 3 split_stamps. [1], [2]: each capacity; without a scale, plus 1. */
void open_lines(line_oracle *oracle, unmux_lines *lines, const fuzz_input *input,
                const ref_stream *ref);

/* The sink has taken this line or part. */
void expect_line(line_oracle *oracle, const unmux_line *line);

/* Every line whose newline comes before this place in the body has been delivered. */
void expect_lines_before(const line_oracle *oracle, const uint8_t *place);

/* All has been delivered that a flush must, when `so_far` is the input that has been drained. */
void expect_flushed(const line_oracle *oracle, const ref_stream *so_far);

void expect_no_more_lines(line_oracle *oracle);

#endif
