#include "run.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>

#include "bench/allocate.h"
#include "cores.h"
#include "settings.h"
#include "sink.h"
#include "waits.h"

enum {
    NS_PER_MS = 1000000,
    WARM_UP_MS = 100,    /* or a run's length, if that is less */
    SET_UP_MS = 30,      /* from fixing the schedule to its beginning */
    REQUEST_NS = 970000, /* out of step with the timer and the quiet messages */
    COSTLY_NS = 50000    /* a costly line, in the scenarios that have some */
};

static receivers ends;
static feeder sender;

/* What the feeder's thread sees between the start and the end of the probes. */
static struct {
    double *frames;              /* delivered by each busy connection */
    double *bytes;               /* likewise */
    double ramped_bytes[SLICES]; /* delivered by all, up to the end of each slice of a ramp */
    double cpu_seconds;          /* of the loop and its pool */
    double stolen_percent;
    uint64_t closed; /* when it stopped the loop */
} seen;

static double seconds_on(clockid_t clock)
{
    struct timespec t;

    clock_gettime(clock, &t);
    return (double)t.tv_sec + (double)t.tv_nsec / 1e9;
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

/* The CPU time of the loop and its pool: that of the process, less the calling feeder's. */
static double loop_cpu_seconds(void)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID) - seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

/* A first call notes the totals, and a second leaves what was delivered since. */
static void count_deliveries(void)
{
    for (size_t i = 0; i < ends.busy_count; i++) {
        seen.frames[i] = (double)ends.busy[i].frames - seen.frames[i];
        seen.bytes[i] = (double)ends.busy[i].bytes - seen.bytes[i];
    }
}

static void change_cost(uint64_t sink_ns)
{
    for (size_t i = 0; i < ends.busy_count; i++)
        ends.busy[i].steps = sink_steps(sink_ns);
}

static void feed_slice(size_t slice)
{
    if (slice == SLICES / 4 && setting("changes"))
        change_cost(COSTLY_NS);
    if (slice == SLICES * 3 / 4 && setting("changes"))
        change_cost(setting("sink_ns"));
    waits_mark_full_sockets(slice);
    feeder_run(&sender, sender.start + (sender.end - sender.start) * (slice + 1) / SLICES);
    for (size_t i = 0; sender.ramp && i < ends.busy_count; i++)
        seen.ramped_bytes[slice] += (double)ends.busy[i].bytes;
}

/* The load goes on after the last probe, for up to half as long again, so that only a long wait
 * is cut short. A limited load has waits that end, so it gets twice that. */
static void feed_until_served(void)
{
    const bool limited = (sender.rate > 0 && !sender.ramp) || *text_setting("docker");
    const uint64_t length = sender.end - sender.start;
    const uint64_t limit = sender.end + (limited ? length : length / 2);

    for (uint64_t until = sender.end; until <= limit && !waits_over(); until += NS_PER_MS)
        feeder_run(&sender, until);
}

static void feed_and_watch(void *unused)
{
    (void)unused;
    prctl(PR_SET_TIMERSLACK, 1); /* for when it sleeps between probes */
    feeder_run(&sender, sender.start);

    const double cpu = loop_cpu_seconds();
    const stopwatch watch = start_stopwatch();
    if (setting("warm_up"))
        count_deliveries();
    for (size_t slice = 0; slice < SLICES; slice++)
        feed_slice(slice);
    count_deliveries();
    seen.cpu_seconds = loop_cpu_seconds() - cpu;
    seen.stolen_percent = sender.sleeps ? 0 : percent_off_core(watch);

    feed_until_served();
    seen.closed = uv_hrtime();
    run_over = true;
}

/* ---- The loop's thread ---- */

static void attach(connection *c, int fd, const strategy *s, uint64_t sink_ns)
{
    c->fd = fd;
    c->steps = sink_steps(sink_ns);
    c->ready = s->ready;
    c->shares_output = c != &ends.requests && setting("consumer_rate");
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
        to_quiet[i] = connect_pair(&ends.quiet[i], s, setting("sink_ns"));
    }
    sender.quiet = (series){to_quiet, QUIET_CONNECTIONS, setting("probe_us") * 1000,
                            .frames = setting("probe_frames")};
    ends.requests.traffic = &probes;
    to_requests = connect_pair(&ends.requests, &own_callback, 0);
    sender.requests = (series){&to_requests, 1, REQUEST_NS, .frames = 1};
}

static void connect_load(const strategy *s, const traffic *load)
{
    const uint64_t every = setting("costly_every"), usual_ns = setting("sink_ns");

    ends.busy_count = s->unloaded ? 0 : setting("connections");
    ends.busy = allocate(ends.busy_count, sizeof *ends.busy);
    sender.busy = allocate(ends.busy_count, sizeof *sender.busy);
    seen.frames = allocate(ends.busy_count, sizeof *seen.frames);
    seen.bytes = allocate(ends.busy_count, sizeof *seen.bytes);
    for (size_t i = 0; i < ends.busy_count; i++) {
        const uint64_t sink_ns = every > 0 && i % every == every - 1 ? COSTLY_NS : usual_ns;
        connection *c = &ends.busy[i];

        c->traffic = load;
        c->at = i > 0 ? traffic_stagger(load, ends.busy[i - 1].at) : 0;
        /* A late joiner's socket is never read, so it joins again as soon as it has finished. */
        c->in_memory = setting("late_joiner");
        if (*text_setting("docker"))
            attach(c, daemon_follow(), s, sink_ns);
        else
            sender.busy[sender.count++] = connect_pair(c, s, sink_ns);
    }
}

static void open_feeder(void)
{
    sender.rate = (double)setting("rate");
    sender.ramp = setting("ramp");
    sender.burst_ns = setting("burst_ms") * NS_PER_MS;
    sender.sleeps = *text_setting("docker");

    const bool steady = sender.rate > 0 && !sender.ramp;
    sender.starts_full = !feeder_has_schedule(&sender) || (steady && !setting("warm_up"));
    feeder_open(&sender);
}

/* Returns when the loop is to begin. Marking a long schedule takes a while, so it is laid out from
 * time 0, and then moved to just after the present. */
static uint64_t fix_schedule(void)
{
    const uint64_t milliseconds = setting("milliseconds");

    if (setting("warm_up"))
        sender.start = MIN(milliseconds, WARM_UP_MS) * NS_PER_MS;
    sender.end = sender.start + milliseconds * NS_PER_MS;
    sender.origin = sender.ramp ? sender.start : 0;
    waits_open(&sender, &ends);

    const uint64_t begin = uv_hrtime() + SET_UP_MS * NS_PER_MS;
    sender.start += begin;
    sender.end += begin;
    sender.origin += begin;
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

    consumer_advance(waits_tick());
    connections_resume();
    if (closing)
        uv_stop(timer->loop);
}

static void nothing(uv_work_t *work)
{
    (void)work;
}

static void print_numbers(const char *name, const double *numbers, size_t count)
{
    fputs(name, stdout);
    for (size_t i = 0; i < count; i++)
        printf(" %.0f", numbers[i]);
    putchar('\n');
}

static void print_seen(const traffic *load, double stolen_from_loop)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    printf("peak_kib %ld\n", usage.ru_maxrss);
    printf("cpu_seconds %f\n", seen.cpu_seconds);
    printf("stolen_percent %f\n", fmax(seen.stolen_percent, stolen_from_loop));
    printf("feeder_late_us %f\n", (double)sender.late_ns / 1e3);
    printf("line_size %f\n", load->line_size);
    print_numbers("frames", seen.frames, ends.busy_count);
    print_numbers("bytes", seen.bytes, ends.busy_count);
    print_numbers("ramped_bytes", seen.ramped_bytes, SLICES);
    waits_print(seen.closed);
    putchar('\n');
}

void run(const strategy *s, const traffic *load)
{
    static uv_work_t first_job;
    static uv_timer_t timer;
    uv_loop_t *loop = uv_default_loop();
    uv_thread_t thread;

    /* The pool's threads start with its first job, and inherit this thread's cores. */
    pin_thread(ALL_BUT_FEEDER_CORE);
    uv_queue_work(loop, &first_job, nothing, NULL);
    pin_thread(LOOP_CORE);
    consumer_open();
    connect_load(s, load);
    connect_probes(s);
    /* A host watches a socket before it asks for the log. libuv starts to at its next poll. */
    if (!*text_setting("docker"))
        uv_run(loop, UV_RUN_NOWAIT);
    open_feeder();

    const uint64_t begin = fix_schedule();
    uv_timer_init(loop, &timer);
    uv_timer_start(&timer, on_tick, 1, 1);
    pin_thread(FEEDER_CORE); /* for the new thread to inherit */
    if (uv_thread_create(&thread, feed_and_watch, NULL) != 0)
        errx(EXIT_FAILURE, "cannot start the feeder's thread");
    pin_thread(LOOP_CORE);
    const double stolen_from_loop = spin_until(begin);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_thread_join(&thread);
    print_seen(load, stolen_from_loop);
}
