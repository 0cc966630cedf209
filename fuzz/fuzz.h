/* What the targets share. docs/fuzzing.md describes the input format, which must stay as it is:
 * users keep corpora and crash files. Every byte string is a valid input. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <stdlib.h>
#include <string.h>

#include "tests/reference.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Supplied by whatever runs the target: engine.c in a campaign, tests/replay.c in a test. A buffer
 * ends exactly at `size`, so that touching the next byte is caught. */
_Noreturn void fuzz_fail(const char *file, int line, const char *claim);
uint8_t *fuzz_alloc(size_t size);
void fuzz_free(uint8_t *buffer, size_t size);

#define CHECK(claim) ((claim) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #claim))

enum {
    FUZZ_SETTINGS = 5,
    FUZZ_CHOICES = 24,
    FUZZ_HEAD = 32
};

typedef struct fuzz_input {
    struct {
        uint8_t mode, limit, offset;
        uint8_t settings[FUZZ_SETTINGS]; /* each target has its own */
        uint8_t choices[FUZZ_CHOICES];   /* used in a cycle */
    } head;
    size_t chosen;
    const uint8_t *body;
    size_t size;
} fuzz_input;

fuzz_input fuzz_parse(const uint8_t *data, size_t size);
uint8_t fuzz_choose(fuzz_input *input);

/* A size from one byte: 1 to 191 as they are, then steps of 256, and SIZE_MAX for 0. */
size_t fuzz_size(uint8_t byte);

/* A decoder with the head's mode and limit, perhaps just short of offset 2^32. */
unmux_decoder fuzz_decoder(const fuzz_input *input);

/* Cuts the body into reads of chosen sizes, each ending where its buffer does. */
typedef struct fuzz_reader {
    fuzz_input *input;
    uint8_t *buffer;
    size_t at;
} fuzz_reader;

fuzz_reader fuzz_open(fuzz_input *input);
bool fuzz_read(fuzz_reader *reader, unmux_input *in);
void fuzz_close(fuzz_reader *reader);

/* Follows a decoder through the frames that the reference found. */
typedef struct fuzz_oracle {
    const ref_stream *ref;
    size_t frame, done;
} fuzz_oracle;

void expect_piece(fuzz_oracle *oracle, const unmux_piece *piece, size_t taken);
void expect_verdict(const ref_stream *ref, const unmux_decoder *decoder, uint64_t first_offset);

#endif
