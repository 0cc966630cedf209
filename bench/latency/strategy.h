/* A strategy is a rule for how much the loop decodes before it polls again. To add one, copy
 * strategies/greedy.c to a new file in that folder: the build finds it, and it registers itself. */
#ifndef LATENCY_STRATEGY_H
#define LATENCY_STRATEGY_H

#include "connection.h"

typedef struct strategy {
    const char *name;   /* for --drains and the CSV files */
    int order;          /* its place in a table: the simplest come first, and `greedy` has 10 */
    const char *about;  /* a few words for the table */
    const char *advice; /* one line for a user whose load it suits; NULL if it is never advised */

    /* Called when a connection is readable, or when the output that it waited for has room. */
    void (*ready)(connection *c);

    /* Optional. Each connection's `state` is this many zeros, which `open` may then prepare. */
    size_t state_size;
    void (*open)(connection *c, const struct strategy *s);

    uint64_t turn_ns;      /* only if its turns are bounded in time */
    bool unloaded;         /* it runs with no busy connections */
    bool backlog_only;     /* unless --drains names it, it runs only in `backlog` with no rate */
    struct strategy *next; /* private */
} strategy;

/* Takes a strategy's fields, and registers it before main() runs. */
#define STRATEGY(identifier, ...)                                                                  \
    __attribute__((constructor)) static void register_##identifier(void)                           \
    {                                                                                              \
        static strategy s = {__VA_ARGS__};                                                         \
        register_strategy(&s);                                                                     \
    }

void register_strategy(strategy *s);
strategy strategy_named(const char *name);

/* For a strategy that keeps one list of all connections: calls `turn` after each poll, unless the
 * output is full. `turn` returns whether it has more to do. Only the first call counts. */
void take_turns(bool (*turn)(void));

/* While an idle handle is active, libuv polls without sleeping. This is a callback for one. */
void stay_awake(uv_idle_t *idle);

#endif
