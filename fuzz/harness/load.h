/* Runs a steady load through the queue, and checks what only many turns can show: how long visits
 * are, who waits, and who gets how much. Connections only count their work, so a visit is cheap.
 *
 * settings[0] and [1] are the budget, or [0] the duration and [1] the readings between jumps. [3]
 * is the clock, and [4] the number of visits. The body has six bytes for each of up to four groups
 * of connections: how many, a frame's time, a frame's size, the frames in a message (0 is endless),
 * the turns between messages, and a habit, which from 128 up adds a time for each visit. */
#ifndef FUZZ_LOAD_H
#define FUZZ_LOAD_H

#include "input.h"

void run_load(const fuzz_input *input);

#endif
