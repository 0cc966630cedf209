/* Counts runs where a campaign can watch, since the engines report theirs seldom and unevenly. */
#ifndef FUZZ_COUNTER_H
#define FUZZ_COUNTER_H

/* Adds one to the 64-bit number in the file that FUZZ_COUNTER names, if it is set. */
void fuzz_count_run(void);

#endif
