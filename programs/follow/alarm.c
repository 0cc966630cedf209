#include "alarm.h"

static void on_half(uv_timer_t *timer)
{
    alarm_timer *a = (alarm_timer *)timer;

    a->half_gone = !a->half_gone;
    if (a->half_gone)
        return;
    alarm_clear(a);
    a->ring(timer->data);
}

void alarm_open(alarm_timer *a, void *context)
{
    uv_timer_init(uv_default_loop(), &a->timer);
    a->timer.data = context;
}

void alarm_set(alarm_timer *a, uint64_t milliseconds, void (*ring)(void *context))
{
    a->ring = ring;
    a->half_gone = milliseconds < 2; /* too short to halve */
    uv_timer_start(&a->timer, on_half, milliseconds / 2, milliseconds / 2);
}

void alarm_clear(alarm_timer *a)
{
    uv_timer_stop(&a->timer);
}

bool alarm_is_set(const alarm_timer *a)
{
    return uv_is_active((const uv_handle_t *)&a->timer);
}
