/* Turns an input into a load on the simulated loop, and checks the queue's promises under it.
 *
 * settings[0] and [1] are the budget, or [0] the duration and [1] the readings between the clock's
 * jumps, and [3] is the clock. The body has six bytes for each of up to four groups of connections:
 * how many, a frame's time, a frame's size, the frames in a message (0 is endless), the turns
 * between messages, and a habit, which from 128 up adds a time for each visit.
 *
 * In the extras, each group's setting gives it a socket that runs dry, and a time for each read.
 * If it is odd, connections that are replaced after one message remove themselves. */
#ifndef FUZZ_LOAD_H
#define FUZZ_LOAD_H

#include "harness.h"

/* settings[4] is the number of visits. */
void run_steady_load(const fuzz_input *input);

/* settings[4] is the number of groups, less 1. Each three choices are an event: the turns to wait;
 * the group, plus 4 times what happens; and an amount. The run has (size / 8) squared visits, up to
 * a size of 2 KiB, so short inputs are quick. */
void run_changing_load(const fuzz_input *input);

#endif
