/* The feeder gets the last core that this process may use, and the loop the first. */
#ifndef LATENCY_CORES_H
#define LATENCY_CORES_H

typedef enum cores {
    LOOP_CORE,
    FEEDER_CORE,
    ALL_BUT_FEEDER_CORE
} cores;

/* Notes the cores on offer, and returns how many there are. Call it before pin_thread(). */
int count_cores(void);
void pin_thread(cores wanted);

#endif
