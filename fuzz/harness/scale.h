/* Lets a short input stand for a stream of the sizes that daemons send. A scale is a stored format:
 * a mark, and numbers of four bytes with the lowest first. An ordinary input follows it. */
#ifndef FUZZ_SCALE_H
#define FUZZ_SCALE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

typedef struct fuzz_scale {
    uint32_t numbers[SCALE_NUMBERS];
} fuzz_scale;

bool scale_starts(const uint8_t *data, size_t size);
fuzz_scale scale_load(const uint8_t *data);
void scale_store(uint8_t *data, const fuzz_scale *scale);

#endif
