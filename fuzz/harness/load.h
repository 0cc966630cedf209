/* Turns an input into a load for model/loop.h, which checks the queue's bounds on every visit.
 *
 * settings[0] and [1] are the budget, or [0] the duration and [1] the readings between jumps. [3]
 * is the clock, and [4] the number of visits. The body has six bytes for each of up to four groups
 * of connections: how many, a frame's time, a frame's size, the frames in a message (0 is endless),
 * the turns between messages, and a habit, which from 128 up adds a time for each visit.
 *
 * Each three bytes of `events` are the turns to wait; the group, plus 4 times what happens; and an
 * amount. */
#ifndef FUZZ_LOAD_H
#define FUZZ_LOAD_H

#include "input.h"

void run_load(const fuzz_input *input, const uint8_t events[FUZZ_CHOICES]);

#endif
