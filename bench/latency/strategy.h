/* A strategy is a rule for how much the loop decodes before it polls again. To add one, copy
 * strategies/greedy.c to a new file in that folder: the build finds it, and it registers itself. */
#ifndef LATENCY_STRATEGY_H
#define LATENCY_STRATEGY_H

#include "connection.h"

enum {
    MOST_STRATEGIES = 32
};

typedef struct strategy {
    char name[32];      /* for --drains and the CSV files */
    char label[32];     /* for people, if that is not the name */
    size_t order;       /* its place in a table: the simplest come first, and `greedy` has 10 */
    const char *about;  /* a few words for the table */
    const char *advice; /* what to tell a user whose load it suits; NULL if it is never advised */

    /* Called when a connection is readable, or when the output that it waited for has room. */
    void (*ready)(connection *c);

    /* Optional. Each connection's `state` is this many zeros, which `open` may then prepare. */
    size_t state_size;
    void (*open)(connection *c, const struct strategy *s);

    uint64_t turn_ns;  /* only if its turns are bounded in time */
    bool unloaded;     /* it runs with no busy connections */
    bool backlog_only; /* unless --drains names it, it runs only in `backlog` with no rate */
} strategy;

/* Takes a strategy's fields, and registers it before main() runs. */
#define STRATEGY(identifier, ...)                                                                  \
    __attribute__((constructor)) static void register_##identifier(void)                           \
    {                                                                                              \
        register_strategy((strategy){__VA_ARGS__});                                                \
    }

void register_strategy(strategy s);

/* By its name or its label. Exits with a message if there is none. */
strategy strategy_named(const char *name);

/* Fills `chosen` with the strategies that the settings ask for, and returns how many. */
size_t choose_strategies(strategy chosen[MOST_STRATEGIES]);

void list_strategies(void);

#endif
