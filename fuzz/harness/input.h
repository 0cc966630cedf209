/* A target's input as it is stored: perhaps a scale, perhaps extras, and then a head and a body.
 * docs/fuzzing.md describes the format, which must stay as it is, because users keep corpora and
 * findings. Every byte string is a valid input. */
#ifndef FUZZ_INPUT_H
#define FUZZ_INPUT_H

#include <string.h>

#include "unmux.h"

#define FUZZ_SCALE_MARK "unmux-v2"
#define FUZZ_EXTRAS_MARK "unmux-v3"

enum {
    FUZZ_MARK = 8,
    FUZZ_AGES = 4,
    FUZZ_SETTINGS = 5,
    FUZZ_CHOICES = 24,
    FUZZ_EXTRAS = 24,
    FUZZ_HEAD = 32
};

enum {
    SCALE_BACKLOG,  /* the stream starts with this many bytes from the generator */
    SCALE_COPIES,   /* then come this many bytes of copies of the body's whole frames */
    SCALE_LENGTH,   /* then the body, with a frame lengthened to this */
    SCALE_READ,     /* the size of a full read; 0 is the whole stream */
    SCALE_WORKLOAD, /* of the backlog */
    SCALE_FRAME,    /* which is lengthened */
    SCALE_NUMBERS,

    SCALE_SIZE = 32,
    SCALE_PADDED = 8, /* the most values in the details that the extras pad */
    SCALE_MOST_PADDING = 1 << 17,
    SCALE_MOST = 64 << 20 /* bytes added to the body: the parts take what they ask for in turn */
};

/* What each age is, in the targets that decode a stream. */
enum {
    AGE_OF_OFFSET,
    AGE_OF_BUDGET,
    AGE_OF_BUFFER,
    AGE_OF_LINE
};

/* Lets a short input stand for a large stream. Its numbers follow its mark, lowest byte first. */
typedef struct fuzz_scale {
    uint32_t numbers[SCALE_NUMBERS];
} fuzz_scale;

/* All zero in an input that has none, so zero always leaves a target as it is without them. */
typedef struct fuzz_extras {
    uint8_t mark[FUZZ_MARK];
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

_Static_assert(FUZZ_MARK + sizeof(fuzz_scale) == SCALE_SIZE, "the scale is a stored format");
_Static_assert(sizeof(fuzz_extras) == FUZZ_EXTRAS, "the extras are a stored format");
_Static_assert(sizeof(fuzz_head) == FUZZ_HEAD, "the head is a stored format");

static inline bool scale_starts(const uint8_t *data, size_t size)
{
    return size >= SCALE_SIZE && memcmp(data, FUZZ_SCALE_MARK, FUZZ_MARK) == 0;
}

static inline fuzz_scale scale_load(const uint8_t *data)
{
    fuzz_scale scale = {0};

    for (size_t i = 0; i < sizeof scale; i++)
        scale.numbers[i / 4] |= (uint32_t)data[FUZZ_MARK + i] << i % 4 * 8;
    return scale;
}

static inline void scale_store(uint8_t *data, const fuzz_scale *scale)
{
    memcpy(data, (const uint8_t *)FUZZ_SCALE_MARK, FUZZ_MARK);
    for (size_t i = 0; i < sizeof *scale; i++)
        data[FUZZ_MARK + i] = (uint8_t)(scale->numbers[i / 4] >> i % 4 * 8);
}

static inline bool fuzz_extras_start(const uint8_t *data, size_t size)
{
    return size >= FUZZ_EXTRAS && memcmp(data, FUZZ_EXTRAS_MARK, FUZZ_MARK) == 0;
}

/* The offset of the head. */
static inline size_t fuzz_head_at(const uint8_t *data, size_t size)
{
    const size_t at = scale_starts(data, size) ? SCALE_SIZE : 0;

    return fuzz_extras_start(data + at, size - at) ? at + FUZZ_EXTRAS : at;
}

#endif
