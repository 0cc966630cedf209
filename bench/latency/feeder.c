#include "feeder.h"

#include <err.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <time.h>
#include <uv.h>

enum {
    SOCKET_BUFFER = 212992, /* the most that a stock kernel grants, so every machine has the same */
    ALL_BUFFERS = 1 << 28,  /* thousands of sockets share this, which Linux doubles */
    WRITE_SIZE = 16384,     /* a probe that falls due waits for at most one such write */
    WRITES_PER_BURST = 4,
    WRITES_PER_S = 250000 /* well within what one core can make */
};

/* Sends more of the current write, and returns whether the socket took all that it was given. */
static bool send_more(feed *to)
{
    const uint8_t *data = to->traffic->wire + (to->start + to->sent) % to->traffic->size;
    const size_t size = MIN(to->goal - to->sent, WRITE_SIZE);
    const ssize_t sent = send(to->fd, data, size, MSG_DONTWAIT | MSG_NOSIGNAL);

    if (sent < 0 && errno != EAGAIN)
        err(EXIT_FAILURE, "send");
    if (sent > 0)
        to->sent += (size_t)sent;
    return sent == (ssize_t)size;
}

void feeder_begin_write(const feeder *f, feed *to)
{
    to->writes++;
    if (f->lines_per_write == 0)
        to->goal += WRITE_SIZE;
    for (uint64_t i = 0; i < f->lines_per_write; i++)
        to->goal += traffic_line_size(to->traffic, (to->start + to->goal) % to->traffic->size);
}

uint64_t feeder_write_due(const feeder *f, size_t index, uint64_t writes)
{
    if (f->burst_ns > 0)
        return f->origin + writes / WRITES_PER_BURST * f->burst_ns;
    if (f->rate == 0)
        return 0;

    /* The sockets take turns, so that the writes are spread evenly over time. */
    const uint64_t lines_before = (writes * f->count + index) * f->lines_per_write;
    const double steady_ns = 1e9 * (double)lines_before / f->rate;
    if (!f->ramp)
        return f->origin + (uint64_t)steady_ns;

    /* By a fraction x of its length, a ramp has sent (x + x * x) / 2 of its lines. */
    const double length_ns = (double)(f->end - f->start);
    return f->origin + (uint64_t)(length_ns * (sqrt(0.25 + 2 * steady_ns / length_ns) - 0.5));
}

static void fill(const feeder *f, feed *to)
{
    do {
        if (to->sent == to->goal)
            feeder_begin_write(f, to);
    } while (send_more(to));
    to->writes = 0;
}

/* At a steady rate it imitates dockerd, which makes a write for each line, to a socket whose buffer
 * is half of SOCKET_BUFFER. Linux charges each write to that, so it holds only some 300 lines. */
void feeder_open(feeder *f)
{
    const bool steady = f->rate > 0 && !f->ramp;
    const size_t buffer = steady ? SOCKET_BUFFER / 2 : SOCKET_BUFFER;

    f->poller = epoll_create1(0);
    if (steady)
        f->lines_per_write = 1 + (uint64_t)f->rate / WRITES_PER_S;
    else if (f->ramp && f->count > 0)
        f->lines_per_write = (uint64_t)MAX(1, WRITE_SIZE / f->busy->traffic->line_size);
    for (feed *to = f->busy; to < f->busy + f->count; to++) {
        const int size = (int)MIN(buffer, ALL_BUFFERS / f->count);
        struct epoll_event event = {EPOLLOUT, {.ptr = to}};

        if (setsockopt(to->fd, SOL_SOCKET, SO_SNDBUF, &size, sizeof size) != 0 ||
            epoll_ctl(f->poller, EPOLL_CTL_ADD, to->fd, &event) != 0)
            err(EXIT_FAILURE, "preparing a socket");
        if (f->starts_full)
            fill(f, to);
    }
}

static uint64_t next_probe_due(const feeder *f, const series *s)
{
    const uint64_t due = f->start + s->sent * s->every_ns;

    return s->count > 0 && due < f->end ? due : UINT64_MAX;
}

static void send_series(feeder *f, series *s, uint64_t now)
{
    for (uint64_t due; (due = next_probe_due(f, s)) <= now; s->sent++) {
        feed *to = &s->to[s->sent % s->count];

        f->late_ns = MAX(f->late_ns, now - due);
        to->goal += s->frames * PROBE_SIZE;
        /* What a full socket refuses goes with its next probe. */
        while (to->sent < to->goal && send_more(to))
            continue;
    }
}

/* Sends every probe that is due, late ones included, and returns the time. */
static uint64_t send_probes(feeder *f)
{
    const uint64_t now = uv_hrtime();

    send_series(f, &f->quiet, now);
    send_series(f, &f->requests, now);
    return now;
}

/* Returns whether anything was due, and the socket took it. */
static bool send_load(const feeder *f, feed *to, uint64_t now)
{
    if (to->sent == to->goal) {
        if (feeder_write_due(f, (size_t)(to - f->busy), to->writes) > now)
            return false;
        feeder_begin_write(f, to);
    }
    return send_more(to);
}

static void sleep_until_a_probe(const feeder *f, uint64_t latest)
{
    const uint64_t probe = MIN(next_probe_due(f, &f->quiet), next_probe_due(f, &f->requests));
    const uint64_t time = MIN(probe, latest);
    const struct timespec wake = {(time_t)(time / 1000000000), (long)(time % 1000000000)};

    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);
}

void feeder_run(feeder *f, uint64_t until)
{
    for (uint64_t now = send_probes(f); now < until; now = send_probes(f)) {
        struct epoll_event writable[16];
        const int count = epoll_wait(f->poller, writable, 16, 0);

        for (int i = 0; i < count; i++)
            while (now < until && send_load(f, writable[i].data.ptr, now))
                now = send_probes(f);
        if (f->sleeps)
            sleep_until_a_probe(f, until);
    }
}
