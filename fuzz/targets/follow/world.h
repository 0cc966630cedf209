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
    bool stamp_unchecked; /* the daemon could not find a record that it was asked about */
    long shown;           /* lines */
    long reports;
    exchange exchanges[CHANNELS];
    machine machine;
    model_daemon daemon;
    oracle oracle;
} world;

extern world w; /* there is one, as the machine has one host */

void world_start(machine_settings settings, bool refuses_events);

/* Each returns false if it had nothing to do. */
bool world_advance(channel c, size_t most_bytes);
bool world_deliver_event(void);
bool world_serve(size_t frames);
bool world_fire_timer(void);

/* Does one of those things, the timer last. */
bool world_step(void);

/* Brings the daemon up, and goes on until the machine has nothing more to learn. */
void world_settle(void);

void world_cut(channel c);
void world_set_events(subscription events);

#endif
