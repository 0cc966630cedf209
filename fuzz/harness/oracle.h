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
    size_t frame;
    size_t done; /* bytes of that frame */
} fuzz_oracle;

/* The piece is the next that is due, and this much of it has been taken. */
void expect_piece(fuzz_oracle *oracle, const unmux_piece *piece, size_t taken);

/* Moves on to the next frame that holds a daemon's message, or to the end. */
void skip_to_message(fuzz_oracle *oracle);

/* The input has ended, for a decoder that started at `first_offset`. */
void expect_verdict(const ref_stream *ref, const unmux_decoder *decoder, uint64_t first_offset);

#endif
