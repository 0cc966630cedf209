/* One way to answer a readable connection. Each lives in its own file under drains/. */
#ifndef LATENCY_DRAIN_H
#define LATENCY_DRAIN_H

#include "connection.h"

typedef struct drain {
    char name[32];
    const char *about;
    void (*ready)(connection *c);
    /* Optional: prepares c->state, which is `state_size` zeros. */
    void (*open)(connection *c, const struct drain *d);
    size_t state_size;
    size_t batch;     /* only of a drain that yields after so many frames */
    uint64_t turn_ns; /* only of a timed drain */
    bool unloaded;    /* it runs with no busy connections */
    bool niche;       /* unless asked for, it runs only in `backlog` with no rate */
} drain;

enum {
    DRAINS = 12,
    MOST_DRAINS = 32 /* with timed drains of other lengths */
};

extern const drain idle_drain, greedy_drain, capped_drain, one_read_drain, timer_drain,
    immediate_drain, batched_drain, microtask_drain, pool_drain, fifo_drain, fair_drain,
    timed_drain;
extern const drain *const drains[DRAINS]; /* the simplest first */

/* Fills `chosen` with the drains that the settings ask for, and returns how many. */
size_t choose_drains(drain chosen[MOST_DRAINS]);

/* While an idle handle is active, libuv polls without sleeping. Its callback has nothing to do. */
static inline void stay_awake(uv_idle_t *idle)
{
    (void)idle;
}

#endif
