/* What the drains with one list for all connections share: a turn after each poll. */
#ifndef LATENCY_TURNS_H
#define LATENCY_TURNS_H

#include <stdbool.h>

/* `turn` returns whether it has more to do. While the output is full the loop sleeps instead. */
void take_turns(bool (*turn)(void));

#endif
