/* Linked with --wrap, this finds the most turns that a program on libevent takes between two polls,
 * and the most polls between two turns while work is queued. It writes the two numbers to the file
 * `counts` when the program exits. */
#include <stdio.h>
#include <sys/epoll.h>

#include "unmux_queue.h"

static const unmux_queue *queue;
static unsigned long turns, most_turns, polls, most_polls;

/* It stands in for libc's, since --wrap does not reach into a shared library. */
int epoll_wait(int epfd, struct epoll_event *events, int maxevents, int timeout)
{
    turns = 0;
    if (queue && unmux_queue_pending(queue) && ++polls > most_polls)
        most_polls = polls;
    return epoll_pwait(epfd, events, maxevents, timeout, NULL);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
bool __real_unmux_queue_turn_for(unmux_queue *q, uint64_t ns, unmux_clock *now, unmux_serve *serve);

bool __wrap_unmux_queue_turn_for(unmux_queue *q, uint64_t ns, unmux_clock *now, unmux_serve *serve)
{
    queue = q;
    polls = 0;
    if (++turns > most_turns)
        most_turns = turns;
    return __real_unmux_queue_turn_for(q, ns, now, serve);
}
/* NOLINTEND(bugprone-reserved-identifier) */

__attribute__((destructor)) static void report(void)
{
    FILE *file = fopen("counts", "w");

    if (file) {
        fprintf(file, "%lu %lu\n", most_turns, most_polls);
        fclose(file);
    }
}
