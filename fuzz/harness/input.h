/* A target's input: perhaps a scale, perhaps extras, and then a head and a body. docs/fuzzing.md
 * describes the format, which must stay as it is, because users keep corpora and findings. Every
 * byte string is a valid input. */
#ifndef FUZZ_INPUT_H
#define FUZZ_INPUT_H

#include <string.h>

#include "scale.h"
#include "unmux.h"

enum {
    FUZZ_AGES = 4,
    FUZZ_SETTINGS = 5,
    FUZZ_CHOICES = 24,
    FUZZ_EXTRAS = 24,
    FUZZ_HEAD = 32
};

/* What each age is, in the targets that decode a stream. */
enum {
    AGE_OF_OFFSET,
    AGE_OF_BUDGET,
    AGE_OF_BUFFER,
    AGE_OF_LINE
};

#define FUZZ_EXTRAS_MARK "unmux-v3"

/* All zero in an input that has none, so zero always leaves a target as it is without them. */
typedef struct fuzz_extras {
    uint8_t mark[8];
    struct {
        uint8_t power;     /* of two, or 0 for no age */
        uint8_t shortfall; /* as a size */
    } ages[FUZZ_AGES];
    uint8_t padding[3];              /* of the details in a scaled stream; lowest byte first */
    uint8_t settings[FUZZ_SETTINGS]; /* each target has its own */
} fuzz_extras;

typedef struct fuzz_head {
    uint8_t mode;
    uint8_t limit;
    uint8_t offset;
    uint8_t settings[FUZZ_SETTINGS]; /* each target has its own */
    uint8_t choices[FUZZ_CHOICES];   /* used in a cycle */
} fuzz_head;

typedef struct fuzz_input {
    fuzz_extras extras;
    fuzz_head head;
    size_t chosen;
    const uint8_t *body;
    size_t size;
    size_t full_read; /* 0 unless the input has a scale */
} fuzz_input;

static inline bool fuzz_extras_start(const uint8_t *data, size_t size)
{
    return size >= FUZZ_EXTRAS && memcmp(data, FUZZ_EXTRAS_MARK, sizeof FUZZ_EXTRAS_MARK - 1) == 0;
}

/* The offset of the head. */
static inline size_t fuzz_head_at(const uint8_t *data, size_t size)
{
    const size_t at = scale_starts(data, size) ? SCALE_SIZE : 0;

    return fuzz_extras_start(data + at, size - at) ? at + FUZZ_EXTRAS : at;
}

/* Starts a run, and so ends the last one's buffers. */
fuzz_input fuzz_parse(const uint8_t *data, size_t size);

/* With a scale, 8 zeros follow each cycle, so that small steps never cross the whole stream. */
uint8_t fuzz_choose(fuzz_input *input);

/* A size from one byte: 1 to 191 as they are, then steps of 256, and SIZE_MAX for 0. */
size_t fuzz_size(uint8_t byte);

/* Where to start a count that a real host would need days to raise: at 0, or just short of a power
 * of two, up to 2^64. */
uint64_t fuzz_age(const fuzz_input *input, int which);

/* The same for a number of bytes in memory. It is 0 if the age is more than FUZZ_VAST. */
size_t fuzz_age_in_memory(const fuzz_input *input, int which);

unmux_mode fuzz_mode(const fuzz_input *input);

/* A decoder with the head's mode and limit, perhaps at an old offset. */
unmux_decoder fuzz_decoder(const fuzz_input *input);

#endif
