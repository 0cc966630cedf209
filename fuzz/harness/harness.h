/* All that a target needs. A target is a file in fuzz/targets that defines this function, and
 * starts it with fuzz_parse(), or with fuzz_parse_stream() if its body is a stream. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "buffers.h"
#include "fuzz/model/check.h"
#include "input.h"
#include "oracle.h"
#include "stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
