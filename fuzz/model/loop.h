/* A simulated event loop on the virtual clock of turns.h: senders, their sockets, a poll, and a
 * host that treats them as the manual advises. The tests, the fuzz targets and the benchmark of
 * the queue's promise all run on it. */
#ifndef MODEL_LOOP_H
#define MODEL_LOOP_H

#include "turns.h"

#define US UINT64_C(1000)
#define MS (1000 * US)
#define ENDLESS (UINT64_MAX / 4) /* bytes */

enum {
    BUFFER_SIZE = 65536, /* of a host's buffer, and of a usual socket */
    SCRAP_SIZE = 2048    /* a host copies so few undrained bytes aside, and holds no buffer */
};

/* How a serve function says that its connection has more. */
typedef enum habit {
    YIELDS,
    WAKES_ITSELF,
    REMOVES_AND_WAKES_ITSELF
} habit;

/* What a connection sends, and what that costs the loop. */
typedef struct traffic {
    size_t frame_size;  /* with its header */
    size_t socket_size; /* the sender refills its socket only at a poll; 0 means no limit */
    uint64_t visit_ns;  /* for each visit, whatever it does */
    uint64_t read_ns;   /* for each read */
    uint64_t call_ns;   /* for each call of the sink, so a frame that is cut pays twice */
    uint64_t frame_ns;  /* for each frame that the sink completes */
    uint64_t kib_ns;    /* for each KiB that it takes */
    habit habit;
    bool closes; /* when it runs dry, its serve function removes it */
} traffic;

/* One connection. Zero it, and set `traffic`. */
typedef struct sender {
    member member;
    const traffic *traffic;

    uint64_t sent;    /* bytes, like the next two */
    uint64_t read;    /* by the host */
    uint64_t drained; /* to the sink */

    uint64_t work;        /* nanoseconds spent on it */
    uint64_t served_at;   /* the end of its last visit */
    uint64_t longest_gap; /* between two visits */

    /* The loop's own. */
    uint64_t refilled_at; /* the poll at which `socket_end` was set */
    uint64_t socket_end;  /* what `read` can reach before the next poll */
    struct sender *next_ready;
    bool is_ready;
    bool is_unwatched;
} sender;

typedef struct visit {
    sender *sender;
    unmux_budget used;
    uint64_t ns;
    bool has_more; /* it stays queued */
} visit;

extern struct loop {
    /* What a poll costs besides a microsecond. start_loop() sets figures typical of epoll. */
    uint64_t event_ns; /* for each socket that it reports */
    uint64_t watch_ns; /* to add a socket to the watched set, or to take it out */

    /* These may be set after start_loop(). */
    void (*send_what_is_due)(void); /* called before each poll and each visit */
    void (*before_turn)(void);
    void (*after_visit)(const visit *v);

    uint64_t longest_turn;
    bool output_is_full; /* it ended the last turn */
    size_t buffers;      /* held between visits */
    size_t most_buffers;
} loop;

void start_loop(pace chosen, void (*after_visit)(const visit *v));
void send_bytes(sender *s, uint64_t size);

/* From now on all share an output that takes `size` bytes, and then `wait_ns` to empty. */
void limit_output(uint64_t size, uint64_t wait_ns);

/* Whether a poll would sleep. */
bool loop_is_idle(void);

/* One pass of the loop: polls, takes a turn of the queue, and waits if the output is full. */
void run_turn(void);

/* One pass of the queue's best simple rival: polls, and drains one read of each ready socket. */
void run_one_read(void);

#endif
