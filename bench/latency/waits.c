#include "waits.h"

#include "bench/allocate.h"

enum {
    TICK_NS = 1000000
};

static const feeder *schedule;
static const connection *quiet_ends, *request_ends;

static struct {
    _Atomic uint64_t last;
    struct tick {
        uint64_t due, fired;
    } * all;
    size_t count, room;
} ticks;

static size_t count_probes(const series *s)
{
    return (schedule->end - schedule->start + s->every_ns - 1) / s->every_ns;
}

static void expect(const series *s, connection *ends)
{
    for (size_t i = 0; i < s->count; i++) {
        ends[i].probe_frames = s->frames;
        ends[i].probes = (count_probes(s) + s->count - 1 - i) / s->count;
        ends[i].answered = allocate(ends[i].probes, sizeof *ends[i].answered);
    }
}

void waits_open(const feeder *f, connection *quiet, connection *requests)
{
    const uint64_t length = f->end - f->start;

    schedule = f;
    quiet_ends = quiet;
    request_ends = requests;
    expect(&f->quiet, quiet);
    expect(&f->requests, requests);
    ticks.room = 2 * length / TICK_NS; /* libuv rounds to milliseconds, so a tick can be early */
    ticks.all = allocate(ticks.room, sizeof *ticks.all);
    ticks.last = uv_hrtime();
}

uint64_t waits_tick(void)
{
    const uint64_t now = uv_hrtime(), last = ticks.last;
    uint64_t due = (last > schedule->start ? last : schedule->start) + TICK_NS;

    while (now > schedule->start && due < schedule->end && ticks.count < ticks.room) {
        ticks.all[ticks.count++] = (struct tick){due < now ? due : now, now};
        due += TICK_NS;
        if (due >= now)
            break;
    }
    ticks.last = now;
    return now - last;
}

static bool all_answered(const series *s, const connection *ends)
{
    for (const connection *c = ends; c < ends + s->count; c++)
        if (c->answers < c->probes)
            return false;
    return true;
}

bool waits_over(void)
{
    return all_answered(&schedule->quiet, quiet_ends) &&
           all_answered(&schedule->requests, request_ends) && ticks.last >= schedule->end;
}

/* In microseconds. Notes in the result the shortest wait that the closing cut short. */
static double wait_of(result *r, uint64_t due, uint64_t served, uint64_t closed)
{
    const double wait = (double)((served < closed ? served : closed) - due) / 1e3;

    if (served >= closed && wait < r->cut)
        r->cut = wait;
    return wait;
}

/* In the order that they were due. The caller frees them. */
static double *waits_of(result *r, const series *s, const connection *ends, uint64_t closed)
{
    const size_t probes = count_probes(s);
    double *waits = allocate(probes, sizeof *waits);

    for (size_t i = 0; i < probes; i++) {
        const uint64_t at = ends[i % s->count].answered[i / s->count];

        waits[i] = wait_of(r, schedule->start + i * s->every_ns, at ? at : closed, closed);
        r->unanswered += ends == quiet_ends && (at == 0 || at >= closed);
    }
    return waits;
}

static void record_requests(result *r, uint64_t closed)
{
    const size_t probes = count_probes(&schedule->requests);
    double *waits = waits_of(r, &schedule->requests, request_ends, closed);

    r->request_p50 = percentile(waits, probes, 0.5);
    r->request_p99 = percentile(waits, probes, 0.99);
    r->request_max = percentile(waits, probes, 1);
    free(waits);
}

static void record_messages(result *r, uint64_t closed)
{
    const size_t probes = count_probes(&schedule->quiet);
    double *waits = waits_of(r, &schedule->quiet, quiet_ends, closed);

    for (size_t i = 0; i < SLICES; i++) {
        const size_t from = probes * i / SLICES, size = probes * (i + 1) / SLICES - from;

        r->slices[i].p50 = percentile(waits + from, size, 0.5);
        r->slices[i].p99 = percentile(waits + from, size, 0.99);
    }
    r->samples = (double)probes;
    r->p50 = percentile(waits, probes, 0.5);
    r->p75 = percentile(waits, probes, 0.75);
    r->p90 = percentile(waits, probes, 0.9);
    r->p95 = percentile(waits, probes, 0.95);
    r->p99 = percentile(waits, probes, 0.99);
    r->p999 = percentile(waits, probes, 0.999);
    r->max = percentile(waits, probes, 1);
    free(waits);
}

static void record_ticks(result *r, uint64_t closed)
{
    double *waits = allocate(ticks.count, sizeof *waits);

    for (size_t i = 0; i < ticks.count; i++)
        waits[i] = wait_of(r, ticks.all[i].due, ticks.all[i].fired, closed);
    r->timer_p50 = percentile(waits, ticks.count, 0.5);
    r->timer_p99 = percentile(waits, ticks.count, 0.99);
    free(waits);
}

void waits_record(result *r, uint64_t closed)
{
    r->cut = INFINITY;
    r->feeder_late = (double)schedule->late_ns / 1e3;
    record_messages(r, closed);
    record_requests(r, closed);
    record_ticks(r, closed);
}
