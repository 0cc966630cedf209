/* Tells a person what an input means. The harness calls these when it is replayed. */
#ifndef FUZZ_EXPLAIN_H
#define FUZZ_EXPLAIN_H

#include "fuzz/model/reference.h"

void explain_decoder(const unmux_decoder *decoder);
void explain_stream(const uint8_t *wire, size_t size, const ref_stream *ref);

/* Says where the read of wire[from] to wire[to - 1] cuts the stream. `header` starts at 0, and
 * keeps the place between calls. */
void explain_read(const uint8_t *wire, size_t *header, size_t from, size_t to, unmux_mode mode);

#endif
