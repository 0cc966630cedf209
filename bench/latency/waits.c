#include "waits.h"

#include "bench/allocate.h"

enum {
    TICK_NS = 1000000
};

static const feeder *schedule;
static const connection *probed;
static size_t probes;

static struct {
    _Atomic uint64_t last;
    struct tick {
        uint64_t due, fired;
    } * all;
    size_t count, room;
} ticks;

void waits_open(const feeder *f, connection *quiet)
{
    const uint64_t length = f->end - f->start;

    schedule = f;
    probed = quiet;
    probes = (length + f->probe_ns - 1) / f->probe_ns;
    for (size_t i = 0; i < f->quiet_count; i++) {
        quiet[i].probes = (probes + f->quiet_count - 1 - i) / f->quiet_count;
        quiet[i].answered = allocate(quiet[i].probes, sizeof *quiet[i].answered);
    }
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

bool waits_over(void)
{
    for (const connection *c = probed; c < probed + schedule->quiet_count; c++)
        if (c->answers < c->probes)
            return false;
    return ticks.last >= schedule->end;
}

/* In microseconds. Notes in the result the shortest wait that the closing cut short. */
static double wait_of(result *r, uint64_t due, uint64_t served, uint64_t closed)
{
    const double wait = (double)((served < closed ? served : closed) - due) / 1e3;

    if (served >= closed && wait < r->cut)
        r->cut = wait;
    return wait;
}

static void record_probes(result *r, uint64_t closed)
{
    double *waits = allocate(probes, sizeof *waits);

    for (size_t i = 0; i < probes; i++) {
        const uint64_t at = probed[i % schedule->quiet_count].answered[i / schedule->quiet_count];

        waits[i] = wait_of(r, schedule->start + i * schedule->probe_ns, at ? at : closed, closed);
        r->unanswered += at == 0 || at >= closed;
    }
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
    record_probes(r, closed);
    record_ticks(r, closed);
}
