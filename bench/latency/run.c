#include "run.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bench/allocate.h"
#include "consumer.h"
#include "cores.h"
#include "feeder.h"
#include "settings.h"

enum {
    WARM_UP_NS = 100000000,
    TICK_NS = 1000000
};

static connection *busy, quiet[QUIET_CONNECTIONS];
static size_t busy_count;
static feeder sender;
static result *outcome;

/* How late the repeating timer is. A stall also counts for each tick that it swallowed. */
static struct {
    uint64_t last;
    double *late_us;
    size_t count;
} ticks;

static void note_tick(uint64_t now)
{
    const uint64_t fired = now < sender.end ? now : sender.end;
    uint64_t due = (ticks.last > sender.start ? ticks.last : sender.start) + TICK_NS;

    if (fired > sender.start && ticks.last < sender.end) {
        do {
            if (ticks.count < 2 * settings.milliseconds)
                ticks.late_us[ticks.count++] = fired > due ? (double)(fired - due) / 1e3 : 0;
            due += TICK_NS;
        } while (due < fired);
    }
    ticks.last = now;
}

static void on_tick(uv_timer_t *timer)
{
    const uint64_t now = uv_hrtime(), elapsed = now - ticks.last;

    note_tick(now);
    if (window_closed)
        uv_stop(timer->loop);
    if (!settings.consumer_rate || !consumer_advance(elapsed))
        return;
    for (connection *c = busy; c < busy + busy_count; c++) {
        if (c->parked) {
            c->parked = false;
            c->ready(c);
        }
    }
}

/* The CPU time of the loop and its pool: that of the process, less the calling feeder's. */
static double others_cpu_seconds(void)
{
    struct timespec all, own;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &all);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
    return (double)(all.tv_sec - own.tv_sec) + (double)(all.tv_nsec - own.tv_nsec) / 1e9;
}

/* The feeder's thread, which also opens and closes the window and reads the counters. */
static void feed_and_watch(void *bytes_before)
{
    const double seconds = (double)settings.milliseconds / 1e3;
    double *before = bytes_before, frames = 0, bytes = 0, least = 1e300, most = 1;

    pin_thread(FEEDER_CORE);
    feeder_run(&sender, sender.start);
    const double cpu = others_cpu_seconds();
    for (size_t i = 0; i < busy_count; i++) {
        before[i] = (double)busy[i].bytes;
        frames -= (double)busy[i].frames;
    }
    for (uint64_t i = 0; i < SLICES; i++) {
        const uint64_t until = sender.start + (sender.end - sender.start) * (i + 1) / SLICES;

        feeder_run(&sender, until);
        if (sender.capacity == 0)
            continue;
        outcome->slices[i] =
            (struct slice){feeder_load(&sender, until), .backlog = feeder_offered(&sender, until)};
        for (size_t c = 0; c < busy_count; c++)
            outcome->slices[i].backlog -= (double)busy[c].bytes;
    }
    window_closed = true;
    outcome->cpu_percent = 100 * (others_cpu_seconds() - cpu) / seconds;
    for (size_t i = 0; i < busy_count; i++) {
        const double share = (double)busy[i].bytes - before[i];

        frames += (double)busy[i].frames;
        bytes += share;
        least = share < least ? share : least;
        most = share > most ? share : most;
    }
    outcome->frames_per_s = frames / seconds;
    outcome->bytes_per_s = bytes / seconds;
    outcome->least_share = busy_count > 0 ? least / most : 0;
}

static size_t count_probes(void)
{
    return (settings.milliseconds * 1000 + settings.probe_us - 1) / settings.probe_us;
}

/* Probes are timed from when they were due, and an unanswered one counts at its age. */
static void record_waits(void)
{
    const size_t count = count_probes();
    double *waits = allocate(count, sizeof *waits);

    for (size_t i = 0; i < count; i++) {
        const uint64_t at = quiet[i % QUIET_CONNECTIONS].answered[i / QUIET_CONNECTIONS];
        const bool answered = at != 0 && at < sender.end;

        waits[i] =
            (double)((answered ? at : sender.end) - sender.start - i * sender.probe_ns) / 1e3;
        outcome->unanswered += !answered;
    }
    for (size_t i = 0; i < SLICES; i++) {
        const size_t from = count * i / SLICES, size = count * (i + 1) / SLICES - from;

        outcome->slices[i].p50 = percentile(waits + from, size, 0.5);
        outcome->slices[i].p99 = percentile(waits + from, size, 0.99);
    }
    outcome->samples = (double)count;
    outcome->p50 = percentile(waits, count, 0.5);
    outcome->p75 = percentile(waits, count, 0.75);
    outcome->p90 = percentile(waits, count, 0.9);
    outcome->p95 = percentile(waits, count, 0.95);
    outcome->p99 = percentile(waits, count, 0.99);
    outcome->p999 = percentile(waits, count, 0.999);
    outcome->max = percentile(waits, count, 1);
    outcome->timer_p50 = percentile(ticks.late_us, ticks.count, 0.5);
    outcome->timer_p99 = percentile(ticks.late_us, ticks.count, 0.99);
    free(waits);
}

static feed connect_pair(connection *c, const drain *d)
{
    int fds[2];

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, fds) != 0)
        err(EXIT_FAILURE, "socketpair");
    c->fd = fds[0];
    c->ready = d->ready;
    if (d->state_size > 0)
        c->state = allocate(1, d->state_size);
    if (d->open)
        d->open(c);
    connection_open(c);
    return (feed){fds[1], c->script, c->at, 0};
}

static void connect_all(const drain *d, const script *load, const script *probes)
{
    busy_count = sender.count = d->unloaded ? 0 : settings.connections;
    busy = allocate(busy_count, sizeof *busy);
    sender.busy = allocate(busy_count, sizeof *sender.busy);
    for (size_t i = 0; i < busy_count; i++) {
        busy[i].script = load;
        busy[i].at = i > 0 ? script_stagger(load, busy[i - 1].at) : 0;
        /* A late joiner's socket is never read, so it joins again as soon as it has finished. */
        busy[i].in_memory = settings.late_joiner > 0;
        sender.busy[i] = connect_pair(&busy[i], d);
    }
    sender.quiet_count = QUIET_CONNECTIONS;
    sender.quiet = allocate(QUIET_CONNECTIONS, sizeof *sender.quiet);
    for (size_t i = 0; i < QUIET_CONNECTIONS; i++) {
        quiet[i].script = probes;
        quiet[i].probes = count_probes() / QUIET_CONNECTIONS + 1;
        quiet[i].answered = allocate(quiet[i].probes, sizeof *quiet[i].answered);
        sender.quiet[i] = connect_pair(&quiet[i], d);
    }
    feeder_open(&sender);
}

static void nothing(uv_work_t *work)
{
    (void)work;
}

static void measure(const drain *d, const script *load)
{
    static uv_work_t first_job;
    static uv_timer_t timer;
    static script probes;
    uv_loop_t *loop = uv_default_loop();
    uv_thread_t thread;
    struct rusage usage;

    /* The pool's threads start with its first job, and inherit this thread's cores. */
    pin_thread(ALL_BUT_FEEDER_CORE);
    uv_queue_work(loop, &first_job, nothing, NULL);
    pin_thread(LOOP_CORE);
    probes = script_of_probes();
    connect_all(d, load, &probes);
    if (settings.consumer_rate)
        consumer_open();
    ticks.late_us = allocate(2 * settings.milliseconds, sizeof(double));
    ticks.last = uv_hrtime();
    sender.probe_ns = settings.probe_us * 1000;
    sender.start = ticks.last + WARM_UP_NS;
    sender.end = sender.start + settings.milliseconds * 1000000;

    uv_timer_init(loop, &timer);
    uv_timer_start(&timer, on_tick, 1, 1);
    if (uv_thread_create(&thread, feed_and_watch, allocate(busy_count, sizeof(double))) != 0)
        errx(EXIT_FAILURE, "cannot start the feeder's thread");
    uv_run(loop, UV_RUN_DEFAULT);
    uv_thread_join(&thread);

    getrusage(RUSAGE_SELF, &usage);
    outcome->peak_kib = (double)usage.ru_maxrss;
    record_waits();
}

result run(const drain *d, const script *load, double capacity)
{
    int status;

    outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(NULL);
    const pid_t child = outcome == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        sender.capacity = capacity;
        measure(d, load);
        _exit(EXIT_SUCCESS);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(EXIT_FAILURE, "starting a run");
    if (status != 0)
        errx(EXIT_FAILURE, "the run of %s failed", d->name);

    const result copy = *outcome;
    munmap(outcome, sizeof *outcome);
    return copy;
}
