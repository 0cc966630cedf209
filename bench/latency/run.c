#include "run.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bench/allocate.h"
#include "consumer.h"
#include "cores.h"
#include "daemon.h"
#include "settings.h"
#include "sink.h"
#include "waits.h"

enum {
    NS_PER_MS = 1000000,
    WARM_UP_MS = 100,    /* or a run's length, if that is less */
    SET_UP_MS = 30,      /* from fixing the schedule to its beginning */
    REQUEST_NS = 970000, /* out of step with the timer and the quiet messages */
};

static receivers ends;
static feeder sender;
static result *outcome; /* shared with the parent process */
static uint64_t closed;

static double seconds_on(clockid_t clock)
{
    struct timespec t;

    clock_gettime(clock, &t);
    return (double)t.tv_sec + (double)t.tv_nsec / 1e9;
}

/* The CPU time of the loop and its pool: that of the process, less the calling feeder's. */
static double loop_cpu_seconds(void)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID) - seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

typedef struct stopwatch {
    double wall, cpu;
} stopwatch;

static stopwatch start_stopwatch(void)
{
    return (stopwatch){seconds_on(CLOCK_MONOTONIC), seconds_on(CLOCK_THREAD_CPUTIME_ID)};
}

/* A thread that spins is off its core only while another program has it. */
static double percent_off_core(stopwatch since)
{
    const stopwatch now = start_stopwatch();

    return fmax(0, 100 - 100 * (now.cpu - since.cpu) / (now.wall - since.wall));
}

/* ---- The feeder's thread, which also reads the counters and ends the run ---- */

static void record_ramp(size_t slice)
{
    const double part = (double)(slice + 1) / SLICES;
    const double lines = sender.rate * (double)settings.milliseconds / 1e3;
    double backlog = 0;

    for (const connection *c = ends.busy; c < ends.busy + ends.busy_count; c++) {
        const double bytes = lines * c->traffic->line_size / (double)ends.busy_count;

        backlog += bytes * (part + part * part) / 2 - (double)c->bytes;
    }
    outcome->slices[slice] = (struct slice){.load = 0.5 + part, .backlog = backlog};
}

static void feed_slices(void)
{
    for (size_t i = 0; i < SLICES; i++) {
        if (settings.scenario->changes && (i == SLICES / 4 || i == SLICES * 3 / 4))
            for (size_t c = 0; c < ends.busy_count; c++)
                ends.busy[c].steps = sink_steps(i == SLICES / 4 ? COSTLY_NS : settings.sink_ns);
        waits_mark_full_sockets(i);
        feeder_run(&sender, sender.start + (sender.end - sender.start) * (i + 1) / SLICES);
        if (settings.ramp)
            record_ramp(i);
    }
}

/* The load goes on after the last probe, for up to half as long again, so that only a long wait
 * is cut short. A limited load has waits that end, so it gets twice that. */
static void feed_until_served(void)
{
    const uint64_t length = sender.end - sender.start;
    const uint64_t limit = sender.end + (settings.rate || settings.docker ? length : length / 2);

    for (uint64_t until = sender.end; until <= limit && !waits_over(); until += NS_PER_MS)
        feeder_run(&sender, until);
}

/* What a busy connection had delivered in the warm-up. */
typedef struct counts {
    uint64_t frames, bytes;
} counts;

static void record_throughput(const counts *before, double seconds)
{
    double frames = 0, bytes = 0, least = INFINITY, most = 1;

    for (size_t i = 0; i < ends.busy_count; i++) {
        const double share = (double)(ends.busy[i].bytes - before[i].bytes);

        frames += (double)(ends.busy[i].frames - before[i].frames);
        bytes += share;
        least = fmin(least, share);
        most = fmax(most, share);
    }
    outcome->frames_per_s = frames / seconds;
    outcome->bytes_per_s = bytes / seconds;
    outcome->least_share = ends.busy_count > 0 ? least / most : 0;
    /* If nothing was offered, fmin() passes over the NAN of 0 / 0. */
    if (ends.busy_count > 0 && feeder_has_schedule(&sender))
        outcome->delivered = fmin(1, bytes / (double)waits_offered());
}

static void feed_and_watch(void *zeroed_counts)
{
    const double seconds = (double)settings.milliseconds / 1e3;
    counts *before = zeroed_counts;

    prctl(PR_SET_TIMERSLACK, 1); /* for when it sleeps between probes */
    feeder_run(&sender, sender.start);
    const double cpu = loop_cpu_seconds();
    const stopwatch watch = start_stopwatch();
    for (size_t i = 0; settings.scenario->warm_up && i < ends.busy_count; i++)
        before[i] = (counts){ends.busy[i].frames, ends.busy[i].bytes};

    feed_slices();
    record_throughput(before, seconds);
    outcome->cpu_percent = 100 * (loop_cpu_seconds() - cpu) / seconds;
    if (!sender.sleeps)
        outcome->stolen_percent = percent_off_core(watch);

    feed_until_served();
    closed = uv_hrtime();
    run_over = true;
}

/* ---- The loop's thread ---- */

static void attach(connection *c, int fd, const strategy *s, uint64_t sink_ns)
{
    c->fd = fd;
    c->steps = sink_steps(sink_ns);
    c->ready = s->ready;
    if (s->state_size > 0 && !(c->state = calloc(1, s->state_size)))
        err(EXIT_FAILURE, "calloc");
    if (s->open)
        s->open(c, s);
    connection_open(c);
}

static feed connect_pair(connection *c, const strategy *s, uint64_t sink_ns)
{
    int fds[2];

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, fds) != 0)
        err(EXIT_FAILURE, "socketpair");
    attach(c, fds[0], s, sink_ns);
    return (feed){.fd = fds[1], .traffic = c->traffic, .start = c->at};
}

static void connect_probes(const strategy *s)
{
    static traffic probes;
    static feed to_quiet[QUIET_CONNECTIONS], to_requests;
    const strategy own_callback = strategy_named("one-read");

    probes = traffic_of_probes();
    for (size_t i = 0; i < QUIET_CONNECTIONS; i++) {
        ends.quiet[i].traffic = &probes;
        to_quiet[i] = connect_pair(&ends.quiet[i], s, settings.sink_ns);
    }
    sender.quiet = (series){to_quiet, QUIET_CONNECTIONS, settings.probe_us * 1000,
                            .frames = settings.probe_frames};
    ends.requests.traffic = &probes;
    ends.requests.request = true;
    to_requests = connect_pair(&ends.requests, &own_callback, 0);
    sender.requests = (series){&to_requests, 1, REQUEST_NS, .frames = 1};
}

static void connect_load(const strategy *s, const traffic *load)
{
    const unsigned every = settings.scenario->costly_every;

    ends.busy_count = s->unloaded ? 0 : settings.connections;
    ends.busy = allocate(ends.busy_count, sizeof *ends.busy);
    sender.busy = allocate(ends.busy_count, sizeof *sender.busy);
    for (size_t i = 0; i < ends.busy_count; i++) {
        const uint64_t sink_ns = every > 0 && i % every == every - 1 ? COSTLY_NS : settings.sink_ns;
        connection *c = &ends.busy[i];

        c->traffic = load;
        c->at = i > 0 ? traffic_stagger(load, ends.busy[i - 1].at) : 0;
        /* A late joiner's socket is never read, so it joins again as soon as it has finished. */
        c->in_memory = settings.late_joiner > 0;
        if (settings.docker)
            attach(c, daemon_follow(), s, sink_ns);
        else
            sender.busy[sender.count++] = connect_pair(c, s, sink_ns);
    }
}

static void open_feeder(double rate)
{
    const bool warm_up = settings.scenario->warm_up;

    sender.rate = rate;
    sender.ramp = settings.ramp && rate > 0;
    sender.burst_ns = settings.scenario->burst_ms * NS_PER_MS;
    sender.sleeps = settings.docker != NULL;
    sender.starts_full = !feeder_has_schedule(&sender) || (settings.rate && !warm_up);
    feeder_open(&sender);
}

/* Returns when the loop is to begin. Marking a long schedule takes a while, so it is laid out from
 * time 0, and then moved to just after the present. */
static uint64_t fix_schedule(void)
{
    if (settings.scenario->warm_up)
        sender.start = MIN(settings.milliseconds, WARM_UP_MS) * NS_PER_MS;
    sender.end = sender.start + settings.milliseconds * NS_PER_MS;
    sender.origin = sender.ramp ? sender.start : 0;
    waits_open(&sender, &ends);

    const uint64_t begin = uv_hrtime() + SET_UP_MS * NS_PER_MS;
    sender.start += begin;
    sender.end += begin;
    sender.origin += begin;
    waits_postpone(begin);
    return begin;
}

/* The loop sleeps when it can, so only this spin shows whether another program wants its core.
 * Returns the percentage that was taken. */
static double spin_until(uint64_t time)
{
    const stopwatch watch = start_stopwatch();

    while (uv_hrtime() < time)
        continue;
    return percent_off_core(watch);
}

static void on_tick(uv_timer_t *timer)
{
    const bool closing = run_over; /* read first, so that the last tick follows the closing */
    const uint64_t elapsed = waits_tick();

    if (closing)
        uv_stop(timer->loop);
    if (settings.consumer_rate) {
        consumer_advance(elapsed);
        connections_resume();
    }
}

static void nothing(uv_work_t *work)
{
    (void)work;
}

static void measure(const strategy *s, const traffic *load, double rate)
{
    static uv_work_t first_job;
    static uv_timer_t timer;
    uv_loop_t *loop = uv_default_loop();
    uv_thread_t thread;
    struct rusage usage;

    /* The pool's threads start with its first job, and inherit this thread's cores. */
    pin_thread(ALL_BUT_FEEDER_CORE);
    uv_queue_work(loop, &first_job, nothing, NULL);
    pin_thread(LOOP_CORE);
    connect_load(s, load);
    connect_probes(s);
    /* A host watches a socket before it asks for the log. libuv starts to at its next poll. */
    if (!settings.docker)
        uv_run(loop, UV_RUN_NOWAIT);
    open_feeder(rate);
    if (settings.consumer_rate)
        consumer_open();

    const uint64_t begin = fix_schedule();
    uv_timer_init(loop, &timer);
    uv_timer_start(&timer, on_tick, 1, 1);
    pin_thread(FEEDER_CORE); /* for the new thread to inherit */
    if (uv_thread_create(&thread, feed_and_watch, allocate(ends.busy_count, sizeof(counts))) != 0)
        errx(EXIT_FAILURE, "cannot start the feeder's thread");
    pin_thread(LOOP_CORE);
    const double stolen_from_loop = spin_until(begin);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_thread_join(&thread);

    getrusage(RUSAGE_SELF, &usage);
    outcome->peak_kib = (double)usage.ru_maxrss;
    outcome->feeder_late = (double)sender.late_ns / 1e3;
    outcome->stolen_percent = fmax(outcome->stolen_percent, stolen_from_loop);
    waits_record(outcome, closed);
}

result run(const strategy *s, const traffic *load, double rate)
{
    int status;

    outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(NULL);
    const pid_t child = outcome == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        outcome->delivered = NAN;
        measure(s, load, rate);
        _exit(EXIT_SUCCESS);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(EXIT_FAILURE, "starting a run");
    if (status != 0)
        errx(EXIT_FAILURE, "the run of %s failed", s->label);

    const result copy = *outcome;
    munmap(outcome, sizeof *outcome);
    return copy;
}
