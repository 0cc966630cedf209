/* Linked with --wrap, this ends a program on libevent unless its turns and polls alternate while
 * work is queued. It also makes the turns so short that any server outruns the sink. */
#include <err.h>
#include <stdlib.h>
#include <sys/epoll.h>

#include "unmux_queue.h"

enum {
    SHORT_TURN_NS = 2000
};

static const unmux_queue *queue;
static int polls; /* since the last turn */
static int polls_with_work;

/* It stands in for libc's, since --wrap does not reach into a shared library. */
int epoll_wait(int epfd, struct epoll_event *events, int maxevents, int timeout)
{
    polls++;
    if (queue && unmux_queue_pending(queue) && ++polls_with_work > 1)
        errx(EXIT_FAILURE, "a turn was put off");
    return epoll_pwait(epfd, events, maxevents, timeout, NULL);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
bool __real_unmux_queue_turn_for(unmux_queue *q, uint64_t ns, unmux_clock *now, unmux_serve *serve);

bool __wrap_unmux_queue_turn_for(unmux_queue *q, uint64_t ns, unmux_clock *now, unmux_serve *serve)
{
    (void)ns;
    if (polls == 0)
        errx(EXIT_FAILURE, "no poll came between two turns");
    queue = q;
    polls = 0;
    polls_with_work = 0;
    return __real_unmux_queue_turn_for(q, SHORT_TURN_NS, now, serve);
}
/* NOLINTEND(bugprone-reserved-identifier) */
