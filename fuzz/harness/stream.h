/* The input of a target whose body is a stream: its real size, its reads and its buffers. */
#ifndef FUZZ_STREAM_H
#define FUZZ_STREAM_H

#include "buffers.h"
#include "input.h"
#include "unmux_drain.h"

/* Like fuzz_parse(), but if a scale comes first, the body is the stream that it stands for. */
fuzz_input fuzz_parse_stream(const uint8_t *data, size_t size);

/* The size of a buffer, from a setting: as a size, or for 0 a byte more than the body. With a
 * scale, an even setting is a full read, and an odd one grows with the stream. */
size_t fuzz_capacity(const fuzz_input *input, uint8_t setting);

/* Chooses up to 16 KiB and 7 frames, or no limit on either. An age may be added to one of them. */
unmux_budget fuzz_choose_budget(fuzz_input *input);

/* Cuts the body into reads of chosen sizes, each alone in a window. */
typedef struct fuzz_reader {
    fuzz_input *input;
    fuzz_window window;
    size_t at;
    size_t header; /* for notes: where the frame starts in which the last read ended */
} fuzz_reader;

fuzz_reader fuzz_open(fuzz_input *input);

/* Returns false at the end of the body. */
bool fuzz_read(fuzz_reader *reader, unmux_input *in);

#endif
