/* A target's input. docs/fuzzing.md describes the format, which must stay as it is: users
 * keep corpora and crash files. Every byte string is a valid input. */
#ifndef FUZZ_INPUT_H
#define FUZZ_INPUT_H

#include "unmux.h"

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
    size_t full_read; /* 0 unless the input has a scale */
} fuzz_input;

/* Starts a run, and so ends the last one's buffers. */
fuzz_input fuzz_parse(const uint8_t *data, size_t size);

/* With a scale, 8 zeros follow each cycle, so that small steps never cross the whole stream. */
uint8_t fuzz_choose(fuzz_input *input);

/* A size from one byte: 1 to 191 as they are, then steps of 256, and SIZE_MAX for 0. */
size_t fuzz_size(uint8_t byte);

unmux_mode fuzz_mode(const fuzz_input *input);

/* A decoder with the head's mode and limit, perhaps just short of offset 2^32. */
unmux_decoder fuzz_decoder(const fuzz_input *input);

#endif
