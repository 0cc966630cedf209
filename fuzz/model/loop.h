/* A simulated event loop on the virtual clock of turns.h. Its senders spend time as their traffic
 * says, and bounds.h checks every visit. */
#ifndef MODEL_LOOP_H
#define MODEL_LOOP_H

#include "bounds.h"
#include "turns.h"
#include "unmux_pump.h"

#define US UINT64_C(1000)
#define MS (1000 * US)
#define ENDLESS (UINT64_MAX / 2) /* bytes */

/* How a sender that has more says so. */
typedef enum habit {
    YIELDS,
    WAKES_ITSELF,
    REMOVES_AND_WAKES_ITSELF
} habit;

/* Call change_traffic() after changing one that is in use. */
typedef struct traffic {
    size_t frame_size;         /* with its header */
    uint64_t frame_ns, kib_ns; /* for each call of the sink, and each KiB that it takes */
    uint64_t read_ns;
    habit habit;
} traffic;

/* Zero it, and set `traffic`. */
typedef struct sender {
    member member;
    const traffic *traffic;
    uint64_t sent, read, drained;          /* bytes */
    uint64_t work, served_at, longest_gap; /* nanoseconds; a gap is between two visits */
    account account;
    unmux_connection connection;
    size_t frame_size, frame_at; /* of the frame that the pump is reading */
} sender;

/* Drains a sender as the pump would, in constant time: one read a visit, into a buffer with no end.
 */
unmux_status count_frames(sender *s, unmux_budget *budget);

/* Drains real frames through the pump, into a borrowed buffer of 64 KiB. A sender that is given up
 * with input unread must return that. */
unmux_status pump_frames(sender *s, unmux_budget *budget);
void return_buffer(sender *s);

extern struct loop {
    /* Set these after start_loop(). */
    unmux_status (*drain)(sender *s, unmux_budget *budget);
    void (*after_visit)(sender *s); /* or null */

    uint64_t room; /* in the shared output */
    uint64_t longest_turn;
    size_t holders, most_holders; /* senders with over 2 KiB read and not drained */
} loop;

void start_loop(pace chosen);
void send_bytes(sender *s, uint64_t size);
void change_traffic(const traffic *t);

/* From now on all share an output that takes `size` bytes, and then `wait_ns` to empty. */
void limit_output(uint64_t size, uint64_t wait_ns);

/* Takes a turn, and then waits for the output if that is full, or else polls for a microsecond. */
void run_turn(void);

#endif
