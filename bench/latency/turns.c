#include "sink.h"
#include "strategy.h"

static uv_check_t check;
static uv_idle_t idle;
static bool (*take_turn)(void);

void stay_awake(uv_idle_t *handle)
{
    (void)handle;
}

static void on_check(uv_check_t *handle)
{
    (void)handle;
    if (consumer_has_room() && take_turn() && consumer_has_room())
        uv_idle_start(&idle, stay_awake);
    else
        uv_idle_stop(&idle);
}

void take_turns(bool (*turn)(void))
{
    if (take_turn)
        return;
    take_turn = turn;
    uv_idle_init(uv_default_loop(), &idle);
    uv_check_init(uv_default_loop(), &check);
    uv_check_start(&check, on_check);
}
