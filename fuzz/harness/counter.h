/* Counts runs where a campaign can watch, since the engines report theirs seldom and unevenly. */
#ifndef FUZZ_COUNTER_H
#define FUZZ_COUNTER_H

#include <stdint.h>

/* Each adds to one of two 64-bit numbers in the file that FUZZ_COUNTER names, if it is set. */
void fuzz_count_run(void);
void fuzz_count_decoded(uint64_t bytes);

#endif
