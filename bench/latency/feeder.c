#include "feeder.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>
#include <uv.h>

#include "settings.h"

enum {
    SOCKET_BUFFER = 212992, /* the most that a stock kernel grants, so every machine has the same */
    ALL_BUFFERS = 1 << 28,  /* thousands of sockets share this, which Linux doubles */
    WRITE_SIZE = 16384,     /* a probe that falls due waits for at most one such write */
    WRITES_PER_S = 250000   /* well within what one core can make */
};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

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

/* At a set rate it imitates dockerd, which makes a write for each line, to a socket whose buffer is
 * half of SOCKET_BUFFER's. Linux charges each write to that, so it holds only some 300 lines. */
void feeder_open(feeder *f)
{
    const bool full = settings.rate ? !settings.shape->warm_up : !settings.ramp;
    const uint64_t lines = 1 + settings.rate / WRITES_PER_S;

    f->poller = epoll_create1(0);
    for (feed *to = f->busy; to < f->busy + f->count; to++) {
        const int buffer =
            (int)least(settings.rate ? SOCKET_BUFFER / 2 : SOCKET_BUFFER, ALL_BUFFERS / f->count);
        struct epoll_event event = {EPOLLOUT, {.ptr = to}};

        f->write_size =
            settings.rate ? least(lines * (size_t)to->script->line_size, WRITE_SIZE) : WRITE_SIZE;
        if (setsockopt(to->fd, SOL_SOCKET, SO_SNDBUF, &buffer, sizeof buffer) != 0 ||
            epoll_ctl(f->poller, EPOLL_CTL_ADD, to->fd, &event) != 0)
            err(EXIT_FAILURE, "preparing a socket");
        while (full && !settings.shape->burst_ms && send_next(to, f->write_size))
            continue;
        to->start += to->sent;
        to->sent = 0;
    }
    f->paced_from = uv_hrtime();
}

double feeder_load(const feeder *f, uint64_t time)
{
    return settings.ramp ? 0.5 + (double)(time - f->start) / (double)(f->end - f->start) : 1;
}

double feeder_offered(const feeder *f, uint64_t time)
{
    const uint64_t from = settings.rate && settings.shape->warm_up ? f->paced_from : f->start;
    const double mean_load = (feeder_load(f, from) + feeder_load(f, time)) / 2;

    return time < from ? 0 : f->pace * mean_load * (double)(time - from) / 1e9;
}

static uint64_t next_due(const feeder *f, const series *s)
{
    const uint64_t due = f->start + s->sent * s->every_ns;

    return due < f->end ? due : UINT64_MAX;
}

static void send_due(feeder *f, series *s, uint64_t now)
{
    for (uint64_t due; (due = next_due(f, s)) <= now; s->sent++) {
        feed *to = &s->to[s->sent % s->count];
        const uint64_t goal = (s->sent / s->count + 1) * s->frames * PROBE_SIZE;

        f->late_ns = now - due > f->late_ns ? now - due : f->late_ns;
        /* What a full socket refuses goes with its next probe. */
        while (to->sent < goal && send_next(to, least(goal - to->sent, WRITE_SIZE)))
            continue;
    }
}

/* Sends every probe that is due, late ones included, and returns the time. */
static uint64_t probe(feeder *f)
{
    const uint64_t now = uv_hrtime();

    send_due(f, &f->quiet, now);
    send_due(f, &f->requests, now);
    return now;
}

static bool may_send(const feeder *f, const feed *to, uint64_t now)
{
    const uint64_t burst_ns = settings.shape->burst_ms * 1000000;
    /* The offsets spread the connections' writes evenly over time. */
    const double offset = (double)f->write_size * (double)(to - f->busy) / (double)f->count;

    if (burst_ns > 0)
        return now >= f->start && to->sent < ((now - f->start) / burst_ns + 1) * BURST_SIZE;
    return f->pace == 0 || (double)to->sent + offset < feeder_offered(f, now) / (double)f->count;
}

static void sleep_until(uint64_t time)
{
    const struct timespec wake = {(time_t)(time / 1000000000), (long)(time % 1000000000)};

    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);
}

void feeder_run(feeder *f, uint64_t until)
{
    for (uint64_t now = probe(f); now < until; now = probe(f)) {
        struct epoll_event ready[16];
        const int count = epoll_wait(f->poller, ready, 16, 0);

        for (int i = 0; i < count; i++) {
            feed *to = ready[i].data.ptr;

            while (now < until && may_send(f, to, now) && send_next(to, f->write_size))
                now = probe(f);
        }
        if (settings.docker) /* the daemon may need this core; otherwise it spins */
            sleep_until(least(until, least(next_due(f, &f->quiet), next_due(f, &f->requests))));
    }
}
