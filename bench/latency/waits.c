#include "waits.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "bench/allocate.h"

enum {
    TICK_NS = 1000000,
    BUSY_SAMPLES = 2000 /* about so many busy lines are timed in a run */
};

static const feeder *sender;
static receivers *ends;
static uint64_t offered;

static mark *ticks;
static size_t tick_count, tick_room;
static _Atomic uint64_t last_tick;

/* Gives a connection room for so many marks, with none of them set. */
static mark *new_marks(connection *c, size_t count)
{
    c->marks = calloc(count + 1, sizeof *c->marks);
    if (!c->marks)
        err(EXIT_FAILURE, "calloc");
    for (size_t i = 0; i <= count; i++)
        c->marks[i].bytes = NO_MARK;
    c->next_mark = c->marks;
    return c->marks;
}

/* A probe is timed to its last byte. */
static void mark_probes(const series *s, connection *to)
{
    const size_t probes = (sender->end - sender->start + s->every_ns - 1) / s->every_ns;

    for (size_t i = 0; i < s->count; i++) {
        mark *m = new_marks(&to[i], probes / s->count + 1);
        uint64_t bytes = 0;

        for (size_t n = i; n < probes; n += s->count) {
            bytes += s->frames * PROBE_SIZE;
            *m++ = (mark){.bytes = bytes, .due = n * s->every_ns};
        }
    }
}

/* Rehearses a busy socket's schedule, and marks the first line of one write in every `stride`. */
static void mark_schedule(size_t index, uint64_t writes, uint64_t stride)
{
    mark *m = new_marks(&ends->busy[index], writes / stride + 1);
    feed rehearsal = sender->busy[index];

    offered += rehearsal.goal; /* what it started with */
    for (uint64_t due; (due = feeder_write_due(sender, index, rehearsal.writes)) < sender->end;) {
        const uint64_t before = rehearsal.goal;

        feeder_begin_write(sender, &rehearsal);
        if (due < sender->start)
            continue;
        offered += rehearsal.goal - before;
        if ((rehearsal.writes + index) % stride == 0)
            *m++ = (mark){.bytes = before + 1, .due = due - sender->start};
    }
}

static void mark_load(void)
{
    uint64_t writes = 0; /* to the first socket, which has the most */

    while (feeder_write_due(sender, 0, writes) < sender->end)
        writes++;
    for (size_t i = 0; i < sender->count; i++)
        mark_schedule(i, writes, 1 + writes * sender->count / BUSY_SAMPLES);
}

static bool is_sampled_when_full(size_t index)
{
    return index % (1 + sender->count * SLICES / BUSY_SAMPLES) == 0;
}

void waits_open(const feeder *f, receivers *r)
{
    sender = f;
    ends = r;
    mark_probes(&f->quiet, r->quiet);
    mark_probes(&f->requests, &r->requests);
    if (f->count > 0 && feeder_has_schedule(f))
        mark_load();
    else
        for (size_t i = 0; i < r->busy_count; i++)
            new_marks(&r->busy[i], is_sampled_when_full(i) ? SLICES : 0);
    tick_room = 2 * (f->end - f->start) / TICK_NS; /* libuv rounds, so a tick can be early */
    ticks = allocate(tick_room, sizeof *ticks);
    last_tick = uv_hrtime();
}

void waits_mark_full_sockets(size_t slice)
{
    if (feeder_has_schedule(sender))
        return;
    for (size_t i = 0; i < sender->count; i++) {
        if (!is_sampled_when_full(i) || ends->busy[i].in_memory)
            continue;
        ends->busy[i].marks[slice].due = uv_hrtime() - sender->start;
        ends->busy[i].marks[slice].bytes = sender->busy[i].sent + 1;
    }
}

uint64_t waits_tick(void)
{
    const uint64_t now = uv_hrtime(), last = last_tick;
    uint64_t due = MAX(last, sender->start) + TICK_NS;

    while (now > sender->start && due < sender->end && tick_count < tick_room) {
        ticks[tick_count++] = (mark){.due = MIN(due, now) - sender->start, .reached = now};
        due += TICK_NS;
        if (due >= now)
            break;
    }
    last_tick = now;
    return now - last;
}

static bool all_reached(const connection *group, size_t count)
{
    for (const connection *c = group; c < group + count; c++)
        if (c->next_mark->bytes != NO_MARK)
            return false;
    return true;
}

bool waits_over(void)
{
    return last_tick >= sender->end && all_reached(ends->quiet, QUIET_CONNECTIONS) &&
           all_reached(&ends->requests, 1) && all_reached(ends->busy, ends->busy_count);
}

static void print_mark(const mark *m, uint64_t closed)
{
    const uint64_t ended = m->reached > 0 ? MIN(m->reached, closed) : closed;

    printf(" %" PRIu64 " %" PRIu64, m->due, ended - sender->start);
}

static void print_marks(const char *name, const connection *group, size_t count, uint64_t closed)
{
    fputs(name, stdout);
    for (const connection *c = group; c < group + count; c++)
        for (const mark *m = c->marks; m->bytes != NO_MARK; m++)
            print_mark(m, closed);
    putchar('\n');
}

void waits_print(uint64_t closed)
{
    printf("offered_bytes %" PRIu64 "\n", offered);
    printf("closed %" PRIu64 "\n", closed - sender->start);
    print_marks("quiet", ends->quiet, QUIET_CONNECTIONS, closed);
    print_marks("request", &ends->requests, 1, closed);
    print_marks("busy", ends->busy, ends->busy_count, closed);
    fputs("timer", stdout);
    for (size_t i = 0; i < tick_count; i++)
        print_mark(&ticks[i], closed);
    putchar('\n');
}
