/* An input for a decoder: its bytes, and where its reads are cut. */
#ifndef CONFORM_INPUT_H
#define CONFORM_INPUT_H

#include "fuzz/model/reference.h"

/* The status when the decoder could not be tested at all. A decoder that fails gives 1. */
enum {
    EXIT_TROUBLE = 2
};

/* Zeroed is empty. Each call exits if memory runs out. */
typedef struct bytes {
    uint8_t *data;
    size_t size, capacity;
} bytes;

void append(bytes *b, const void *data, size_t size);

typedef struct input {
    bytes wire;
    bytes cuts; /* for each byte of the wire, whether a read starts with it */
} input;

void add_bytes(input *in, const void *data, size_t size);
void add_range(input *in, const input *from, size_t offset, size_t size); /* with its cuts */
void add_file(input *in, const char *path);
void set_length(input *in, size_t header, uint32_t length);
void cut_at(input *in, size_t offset);
size_t count_cuts(const input *in);
void copy_input(input *to, const input *from);
void clear_input(input *in);

/* The reference decoder's view of the input, valid until the next call. */
ref_stream frames_of(const input *in);

#endif
