/* Compares a decoder with the reference. */
#ifndef FUZZ_ORACLE_H
#define FUZZ_ORACLE_H

#include "fuzz/model/reference.h"
#include "input.h"

/* What the reference makes of the body, with a new decoder's settings. It lasts for the run. */
ref_stream fuzz_reference(const fuzz_input *input, const unmux_decoder *decoder);

/* Follows a decoder through the frames that the reference found. */
typedef struct fuzz_oracle {
    const ref_stream *ref;
    size_t frame, done;
} fuzz_oracle;

void expect_piece(fuzz_oracle *oracle, const unmux_piece *piece, size_t taken);
void expect_verdict(const ref_stream *ref, const unmux_decoder *decoder, uint64_t first_offset);

#endif
