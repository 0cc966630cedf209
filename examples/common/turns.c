#include "turns.h"

#include <time.h>

#include "checked.h"

static unmux_queue queue;
static struct event *next_turn;
static uint64_t duration;
static unmux_serve *serve_node;

static uint64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* A timer of zero runs after the next poll. An event from event_active() runs before it, so nothing
 * else would be heard until the backlogs were gone. */
static void schedule_turn(void)
{
    const struct timeval zero = {0};

    /* Adding a pending timer again would put off a turn that is due. */
    if (!evtimer_pending(next_turn, NULL))
        evtimer_add(next_turn, &zero);
}

static void take_turn(evutil_socket_t fd, short events, void *context)
{
    (void)fd;
    (void)events;
    (void)context;
    if (unmux_queue_turn_for(&queue, duration, now, serve_node))
        schedule_turn();
}

void turns_init(struct event_base *base, uint64_t turn_ns, unmux_serve *serve)
{
    next_turn = checked(evtimer_new(base, take_turn, NULL));
    duration = turn_ns;
    serve_node = serve;
}

void turns_wake(unmux_node *node)
{
    unmux_queue_wake(&queue, node);
    schedule_turn();
}

void turns_remove(unmux_node *node)
{
    unmux_queue_remove(&queue, node);
}
