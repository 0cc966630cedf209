/* One way to answer a readable connection. Each lives in its own file under drains/. */
#ifndef LATENCY_DRAIN_H
#define LATENCY_DRAIN_H

#include "connection.h"

typedef struct drain {
    const char *name, *about;
    void (*ready)(connection *c);
    void (*open)(connection *c); /* optional: prepares c->state, which is `state_size` zeros */
    size_t state_size;
    bool unloaded; /* it runs with no busy connections */
} drain;

enum {
    DRAINS = 9
};

extern const drain idle_drain, greedy_drain, capped_drain, one_read_drain, timer_drain,
    immediate_drain, microtask_drain, pool_drain, fair_drain;
extern const drain *const drains[DRAINS];

/* While an idle handle is active, libuv polls without sleeping. Its callback has nothing to do. */
static inline void stay_awake(uv_idle_t *idle)
{
    (void)idle;
}

#endif
