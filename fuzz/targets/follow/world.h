/* The follower's state machine joined to the model daemon. Each request, answer, event and timeout
 * waits until a function here moves it on, so that they can come in any order. */
#ifndef FOLLOW_MODEL_WORLD_H
#define FOLLOW_MODEL_WORLD_H

#include "oracle.h"

typedef struct exchange {
    enum {
        UNUSED,
        ASKED,
        ACCEPTED, /* the daemon has decided on the answer */
        OPEN      /* and its head has arrived */
    } stage;
    bool is_inspection;
    char subject[LONGEST_ID + 1];
    long status;
    inspection inspection;
    int container; /* and how many runs it had at the inspection */
    int runs;
    int64_t date;
    model_answer answer;
} exchange;

typedef struct world {
    subscription events;
    int delivered_events;
    bool daemon_is_down;
    bool has_timer;
    uint64_t timer_ms;
    bool inspected; /* the machine has had an inspection */
    bool has_settled;
    long shown; /* lines */
    long reports;
    exchange exchanges[CHANNELS];
    machine machine;
    model_daemon daemon;
    oracle oracle;
} world;

void world_start(world *w, machine_settings settings, bool refuses_events);

/* Each returns false if it had nothing to do. */
bool world_advance(world *w, channel c, size_t most_bytes);
bool world_deliver_event(world *w);
bool world_serve(world *w, size_t frames);
bool world_fire_timer(world *w);

/* Does one of those things, the timer last. */
bool world_step(world *w);

/* Brings the daemon up, and goes on until the machine has nothing more to learn. */
void world_settle(world *w);

void world_cut(world *w, channel c);
void world_set_events(world *w, subscription events);

#endif
