#include "waits.h"

#include <sys/param.h>

#include "bench/allocate.h"
#include "settings.h"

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
            *m++ = (mark){.bytes = bytes, .due = sender->start + n * s->every_ns};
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
            *m++ = (mark){.bytes = before + 1, .due = due};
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
}

static void postpone(connection *group, size_t count, uint64_t delay)
{
    for (connection *c = group; c < group + count; c++)
        for (mark *m = c->marks; m->bytes != NO_MARK; m++)
            m->due += delay;
}

void waits_postpone(uint64_t delay)
{
    postpone(ends->quiet, QUIET_CONNECTIONS, delay);
    postpone(&ends->requests, 1, delay);
    postpone(ends->busy, ends->busy_count, delay);
    last_tick = uv_hrtime();
}

uint64_t waits_offered(void)
{
    return offered;
}

void waits_mark_full_sockets(size_t slice)
{
    if (feeder_has_schedule(sender) || settings.late_joiner)
        return;
    for (size_t i = 0; i < sender->count; i++) {
        if (!is_sampled_when_full(i))
            continue;
        ends->busy[i].marks[slice].due = uv_hrtime();
        ends->busy[i].marks[slice].bytes = sender->busy[i].sent + 1;
    }
}

uint64_t waits_tick(void)
{
    const uint64_t now = uv_hrtime(), last = last_tick;
    uint64_t due = MAX(last, sender->start) + TICK_NS;

    while (now > sender->start && due < sender->end && tick_count < tick_room) {
        ticks[tick_count++] = (mark){.due = MIN(due, now), .reached = now};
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

/* Some waits, in microseconds. */
typedef struct sample {
    double *waits;
    size_t count;
    size_t unanswered; /* when the run closed */
    double cut;        /* the shortest of those, or infinity */
    uint64_t closed;
} sample;

static void add_wait(sample *s, const mark *m)
{
    const bool answered = m->reached > 0 && m->reached < s->closed;
    const double wait = (double)((answered ? m->reached : s->closed) - m->due) / 1e3;

    s->waits[s->count++] = wait;
    if (!answered) {
        s->unanswered++;
        s->cut = fmin(s->cut, wait);
    }
}

/* Refills the sample with a group's waits that were due from one time up to another. */
static void collect(sample *s, const connection *group, size_t count, uint64_t from, uint64_t to)
{
    s->count = 0;
    s->unanswered = 0;
    for (const connection *c = group; c < group + count; c++)
        for (const mark *m = c->marks; m->bytes != NO_MARK; m++)
            if (m->due >= from && m->due < to)
                add_wait(s, m);
}

static double at(sample *s, double fraction)
{
    return percentile(s->waits, s->count, fraction);
}

static void record_messages(result *r, sample *s)
{
    const uint64_t slice_ns = (sender->end - sender->start) / SLICES;

    for (size_t i = 0; i < SLICES; i++) {
        const uint64_t from = sender->start + i * slice_ns;

        collect(s, ends->quiet, QUIET_CONNECTIONS, from, from + slice_ns);
        r->slices[i].p50 = at(s, 0.5);
        r->slices[i].p99 = at(s, 0.99);
    }
    collect(s, ends->quiet, QUIET_CONNECTIONS, 0, UINT64_MAX);
    r->samples = (double)s->count;
    r->unanswered = (double)s->unanswered;
    r->p50 = at(s, 0.5);
    r->p75 = at(s, 0.75);
    r->p90 = at(s, 0.9);
    r->p95 = at(s, 0.95);
    r->p99 = at(s, 0.99);
    r->p999 = at(s, 0.999);
    r->max = at(s, 1);
}

void waits_record(result *r, uint64_t closed)
{
    const size_t room = sender->quiet.sent + tick_room + 2 * (BUSY_SAMPLES + ends->busy_count);
    sample s = {allocate(room, sizeof(double)), .cut = INFINITY, .closed = closed};

    for (size_t i = 0; i < tick_count; i++)
        add_wait(&s, &ticks[i]);
    r->timer_p50 = at(&s, 0.5);
    r->timer_p99 = at(&s, 0.99);

    collect(&s, &ends->requests, 1, 0, UINT64_MAX);
    r->request_p50 = at(&s, 0.5);
    r->request_p99 = at(&s, 0.99);
    r->request_max = at(&s, 1);

    record_messages(r, &s);
    r->cut = s.cut;

    s.cut = INFINITY;
    collect(&s, ends->busy, ends->busy_count, 0, UINT64_MAX);
    r->busy_p50 = s.count > 0 ? at(&s, 0.5) : NAN;
    r->busy_p99 = s.count > 0 ? at(&s, 0.99) : NAN;
    r->busy_cut = s.cut;
    free(s.waits);
}
