/* For the strategies that keep one list of all connections: a turn after each poll. */
#ifndef LATENCY_TURNS_H
#define LATENCY_TURNS_H

#include <stdbool.h>
#include <uv.h>

/* `turn` returns whether it has more to do. While the output is full the loop sleeps instead.
 * Only the first call counts. */
void take_turns(bool (*turn)(void));

/* While an idle handle is active, libuv polls without sleeping. Its callback has nothing to do. */
static inline void stay_awake(uv_idle_t *idle)
{
    (void)idle;
}

#endif
