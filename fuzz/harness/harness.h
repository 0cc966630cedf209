/* All that a target needs. A target is a file in fuzz/targets that defines this function, and
 * starts it with fuzz_parse(), or with fuzz_parse_stream() if its body is a stream. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include <sys/param.h> /* MIN and MAX */

#include "fuzz/model/check.h"
#include "fuzz/model/reference.h"
#include "input.h"
#include "unmux_drain.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* ---- What an input means: input.c and scale.c ---- */

typedef struct fuzz_input {
    fuzz_extras extras;
    fuzz_head head;
    size_t chosen;
    const uint8_t *body;
    size_t size;
    size_t full_read; /* 0 unless the input has a scale */
} fuzz_input;

/* Starts a run, and so ends the last one's buffers. */
fuzz_input fuzz_parse(const uint8_t *data, size_t size);

/* The same, but if a scale comes first, the body is the stream that it stands for. */
fuzz_input fuzz_parse_stream(const uint8_t *data, size_t size);

/* With a scale, 8 zeros follow each cycle, so that small steps never cross the whole stream. */
uint8_t fuzz_choose(fuzz_input *input);

/* Chooses up to 16 KiB and 7 frames, or no limit on either. An age may be added to one of them. */
unmux_budget fuzz_choose_budget(fuzz_input *input);

/* A size from one byte: 1 to 191 as they are, then steps of 256, and SIZE_MAX for 0. */
size_t fuzz_size(uint8_t byte);

/* The size of a buffer, from a setting: as a size, or for 0 a byte more than the body. With a
 * scale, an even setting is a full read, and an odd one grows with the stream. */
size_t fuzz_capacity(const fuzz_input *input, uint8_t setting);

/* Where to start a count that a real host would need days to raise: at 0, or just short of a power
 * of two, up to 2^64. */
uint64_t fuzz_age(const fuzz_input *input, int which);

/* The same for a number of bytes in memory. It is 0 if the age is more than FUZZ_VAST. */
size_t fuzz_age_in_memory(const fuzz_input *input, int which);

unmux_mode fuzz_mode(const fuzz_input *input);

/* A decoder with the head's mode and limit, perhaps at an old offset. */
unmux_decoder fuzz_decoder(const fuzz_input *input);

/* ---- Memory that lasts for one run: buffers.c ---- */

/* The most that a buffer is enlarged by: 4 GiB, where the address space has room. */
#define FUZZ_VAST ((size_t)(SIZE_MAX > UINT32_MAX ? UINT64_C(1) << 32 : 1 << 24))

/* Uninitialised memory, aligned for an array that fills it. Touching the byte after it is caught in
 * every build, and the byte before it under ASan. */
void *fuzz_alloc(size_t size);

/* The same, but cheaper, for what the kernel never writes: it may hold what the last run left. */
void *fuzz_scratch(size_t size);

/* Like fuzz_alloc(size + age), but only the pages that are touched cost anything, so the age can be
 * up to FUZZ_VAST. With an age, only the byte after it is guarded. */
void *fuzz_alloc_enlarged(size_t size, size_t age);

/* Ends a buffer early, so that a sanitizer catches any later use. */
void fuzz_free(void *buffer, size_t size);
void fuzz_free_all(void);

/* A host's read buffer, which holds one read at a time. */
typedef struct slot *fuzz_window;
fuzz_window fuzz_open_window(size_t capacity);

/* Replaces the window's bytes with a copy of these, and returns the copy. Under ASan the bytes on
 * both sides of it are unreadable. Other builds guard one side, which depends on the size. */
const uint8_t *fuzz_show(fuzz_window window, const uint8_t *data, size_t size);

/* ---- The body, cut into reads of chosen sizes, each alone in a window: reader.c ---- */

typedef struct fuzz_reader {
    fuzz_input *input;
    fuzz_window window;
    size_t at;
    size_t header; /* for notes: where the frame starts in which the last read ended */
} fuzz_reader;

fuzz_reader fuzz_open(fuzz_input *input);

/* Returns false at the end of the body. */
bool fuzz_read(fuzz_reader *reader, unmux_input *in);

/* ---- Comparing a decoder with the reference: oracle.c ---- */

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

/* Moves on to the next frame that holds a daemon's message. Returns false if there is none. */
bool skip_to_message(fuzz_oracle *oracle);

/* What a drain must return, with so many bytes of its input left. */
unmux_status expected_status(bool failed, bool refused, size_t left);

/* The input has ended, for a decoder that started at `first_offset`. */
void expect_verdict(const ref_stream *ref, const unmux_decoder *decoder, uint64_t first_offset);

/* ---- Two 64-bit counts, in the file that FUZZ_COUNTER names if it is set: counter.c ---- */

void fuzz_count_run(void);
void fuzz_count_decoded(uint64_t bytes);

#endif
