/* A timer for "nothing has come for so long". It waits in two halves, and the loop polls between
 * them, so a process that was itself held up first reads what came meanwhile. */
#ifndef FOLLOW_ALARM_H
#define FOLLOW_ALARM_H

#include <stdbool.h>
#include <uv.h>

typedef struct alarm_timer {
    uv_timer_t timer;
    void (*ring)(void *context);
    bool half_gone;
} alarm_timer;

void alarm_open(alarm_timer *a, void *context);

/* Replaces any earlier setting. */
void alarm_set(alarm_timer *a, uint64_t milliseconds, void (*ring)(void *context));
void alarm_clear(alarm_timer *a);
bool alarm_is_set(const alarm_timer *a);

#endif
