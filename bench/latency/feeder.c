#include "feeder.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <uv.h>

enum {
    SOCKET_BUFFER = 212992, /* the most that a stock kernel grants, so every machine has the same */
    ALL_BUFFERS = 1 << 28,  /* thousands of sockets share this, which Linux doubles */
    WRITE_SIZE = 16384      /* a probe that falls due waits for at most one such write */
};

/* Returns whether the socket took it all. */
static bool send_next(feed *to, size_t size)
{
    const uint8_t *data = to->script->wire + (to->start + to->sent) % to->script->size;
    const ssize_t sent = send(to->fd, data, size, MSG_DONTWAIT | MSG_NOSIGNAL);

    if (sent < 0 && errno != EAGAIN)
        err(EXIT_FAILURE, "send");
    to->sent += sent > 0 ? (size_t)sent : 0;
    return sent == (ssize_t)size;
}

void feeder_open(feeder *f)
{
    const int buffer =
        f->count > ALL_BUFFERS / SOCKET_BUFFER ? (int)(ALL_BUFFERS / f->count) : SOCKET_BUFFER;

    f->poller = epoll_create1(0);
    for (feed *to = f->busy; to < f->busy + f->count; to++) {
        struct epoll_event event = {EPOLLOUT, {.ptr = to}};

        if (setsockopt(to->fd, SOL_SOCKET, SO_SNDBUF, &buffer, sizeof buffer) != 0 ||
            epoll_ctl(f->poller, EPOLL_CTL_ADD, to->fd, &event) != 0)
            err(EXIT_FAILURE, "preparing a socket");
        while (f->capacity == 0 && f->burst_ns == 0 && send_next(to, WRITE_SIZE))
            continue;
    }
}

double feeder_load(const feeder *f, uint64_t time)
{
    return time < f->start ? 0 : 0.5 + (double)(time - f->start) / (double)(f->end - f->start);
}

double feeder_offered(const feeder *f, uint64_t time)
{
    const double mean_load = (0.5 + feeder_load(f, time)) / 2;

    return time < f->start ? 0 : f->capacity * mean_load * (double)(time - f->start) / 1e9;
}

/* Sends every probe that is due, late ones included, and returns the time. */
static uint64_t probe(feeder *f)
{
    const uint64_t now = uv_hrtime();
    const uint64_t by = now < f->end ? now : f->end - 1;
    const uint64_t due = now < f->start ? 0 : (by - f->start) / f->probe_ns + 1;

    for (; f->probed < due; f->probed++) {
        feed *to = &f->quiet[f->probed % f->quiet_count];
        const uint64_t goal = (f->probed / f->quiet_count + 1) * f->probe_size;
        const uint64_t late = now - f->start - f->probed * f->probe_ns;

        f->late_ns = late > f->late_ns ? late : f->late_ns;
        /* What a full socket refuses goes with its next probe. */
        while (to->sent < goal &&
               send_next(to, goal - to->sent < WRITE_SIZE ? (size_t)(goal - to->sent) : WRITE_SIZE))
            continue;
    }
    return now;
}

static bool may_send(const feeder *f, const feed *to, uint64_t now)
{
    /* The offsets spread the connections' writes evenly over time. */
    const double offset = WRITE_SIZE * (double)(to - f->busy) / (double)f->count;

    if (f->burst_ns > 0)
        return now >= f->start && to->sent < ((now - f->start) / f->burst_ns + 1) * BURST_SIZE;
    return f->capacity == 0 ||
           (double)to->sent + offset < feeder_offered(f, now) / (double)f->count;
}

void feeder_run(feeder *f, uint64_t until)
{
    for (uint64_t now = probe(f); now < until; now = probe(f)) {
        struct epoll_event ready[16];
        const int count = epoll_wait(f->poller, ready, 16, 0);

        for (int i = 0; i < count; i++) {
            feed *to = ready[i].data.ptr;

            while (now < until && may_send(f, to, now) && send_next(to, WRITE_SIZE))
                now = probe(f);
        }
    }
}
