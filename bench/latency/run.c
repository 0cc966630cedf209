#include "run.h"

#include <sched.h>
#include <sys/mman.h>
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
    WARM_UP_MS = 100,     /* or a run's length, if that is less */
    SET_UP_NS = 10000000, /* without a warm-up: time for the feeder to reach its core */
    REQUEST_NS = 970000,  /* out of step with the timer and the quiet messages */
    LOOK_NS = 1000000     /* after the end, how often the feeder sees whether anything waits */
};

static connection *busy, quiet[QUIET_CONNECTIONS], requests = {.request = true};
static size_t busy_count;
static feeder sender;
static result *outcome;
static uint64_t closed;

static void on_tick(uv_timer_t *timer)
{
    const bool closing = window_closed; /* read first, so that the last tick follows the closing */
    const uint64_t elapsed = waits_tick();

    if (closing)
        uv_stop(timer->loop);
    if (settings.consumer_rate) {
        consumer_advance(elapsed);
        connections_resume();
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

static void feed_slices(void)
{
    for (uint64_t i = 0; i < SLICES; i++) {
        const uint64_t until = sender.start + (sender.end - sender.start) * (i + 1) / SLICES;

        if (settings.shape->changes && (i == SLICES / 4 || i == SLICES * 3 / 4))
            for (size_t c = 0; c < busy_count; c++)
                busy[c].steps = sink_steps(i == SLICES / 4 ? COSTLY_NS : settings.sink_ns);
        feeder_run(&sender, until);
        if (!settings.ramp)
            continue;
        outcome->slices[i] =
            (struct slice){feeder_load(&sender, until), .backlog = feeder_offered(&sender, until)};
        for (size_t c = 0; c < busy_count; c++)
            outcome->slices[i].backlog -= (double)busy[c].bytes;
    }
}

/* The load goes on after the last probe, for up to half as long again, so that only a long wait
 * is cut short. A limited load has waits that end, so it gets twice that. */
static void feed_until_served(void)
{
    const uint64_t limit =
        sender.end + (sender.end - sender.start) / (settings.rate || settings.docker ? 1 : 2);

    for (uint64_t until = sender.end; until <= limit && !waits_over(); until += LOOK_NS)
        feeder_run(&sender, until);
}

/* The feeder's thread, which also reads the counters and closes the window. */
static void feed_and_watch(void *bytes_before)
{
    const double seconds = (double)settings.milliseconds / 1e3;
    double *before = bytes_before, frames = 0, bytes = 0, least = 1e300, most = 1;

    pin_thread(FEEDER_CORE);
    prctl(PR_SET_TIMERSLACK, 1); /* beside a daemon it sleeps between probes */
    feeder_run(&sender, sender.start);
    const double cpu = others_cpu_seconds();
    for (size_t i = 0; settings.shape->warm_up && i < busy_count; i++) {
        before[i] = (double)busy[i].bytes;
        frames -= (double)busy[i].frames;
    }
    feed_slices();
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
    feed_until_served();
    closed = uv_hrtime();
    window_closed = true;
}

static void attach(connection *c, int fd, const drain *d, uint64_t sink_ns)
{
    c->fd = fd;
    c->steps = sink_steps(sink_ns);
    c->ready = d->ready;
    if (d->state_size > 0 && !(c->state = calloc(1, d->state_size)))
        err(EXIT_FAILURE, "calloc");
    if (d->open)
        d->open(c, d);
    connection_open(c);
}

static feed connect_pair(connection *c, const drain *d, uint64_t sink_ns)
{
    int fds[2];

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, fds) != 0)
        err(EXIT_FAILURE, "socketpair");
    attach(c, fds[0], d, sink_ns);
    return (feed){fds[1], c->script, c->at, 0};
}

static void connect_probes(const drain *d)
{
    static script probes;
    static feed to_quiet[QUIET_CONNECTIONS], to_requests;

    probes = script_of_probes();
    for (size_t i = 0; i < QUIET_CONNECTIONS; i++) {
        quiet[i].script = &probes;
        to_quiet[i] = connect_pair(&quiet[i], d, settings.sink_ns);
    }
    sender.quiet =
        (series){to_quiet, QUIET_CONNECTIONS, settings.probe_us * 1000, settings.probe_frames, 0};
    requests.script = &probes;
    to_requests = connect_pair(&requests, &one_read_drain, 0);
    sender.requests = (series){&to_requests, 1, REQUEST_NS, 1, 0};
}

static void connect_load(const drain *d, const script *load)
{
    const unsigned every = settings.shape->costly_every;

    busy_count = d->unloaded ? 0 : settings.connections;
    busy = allocate(busy_count, sizeof *busy);
    sender.busy = allocate(busy_count, sizeof *sender.busy);
    for (size_t i = 0; i < busy_count; i++) {
        const uint64_t sink_ns = every > 0 && i % every == every - 1 ? COSTLY_NS : settings.sink_ns;

        busy[i].script = load;
        busy[i].at = i > 0 ? script_stagger(load, busy[i - 1].at) : 0;
        /* A late joiner's socket is never read, so it joins again as soon as it has finished. */
        busy[i].in_memory = settings.late_joiner > 0;
        if (settings.docker)
            attach(&busy[i], daemon_follow(), d, sink_ns);
        else
            sender.busy[sender.count++] = connect_pair(&busy[i], d, sink_ns);
    }
}

static void nothing(uv_work_t *work)
{
    (void)work;
}

static void measure(const drain *d, const script *load)
{
    static uv_work_t first_job;
    static uv_timer_t timer;
    const uint64_t warm_up_ms =
        settings.milliseconds < WARM_UP_MS ? settings.milliseconds : WARM_UP_MS;
    uv_loop_t *loop = uv_default_loop();
    uv_thread_t thread;
    struct rusage usage;

    /* The pool's threads start with its first job, and inherit this thread's cores. */
    pin_thread(ALL_BUT_FEEDER_CORE);
    uv_queue_work(loop, &first_job, nothing, NULL);
    pin_thread(LOOP_CORE);
    connect_load(d, load);
    connect_probes(d);
    /* A host watches a socket before it asks for the log. libuv starts to at its next poll. */
    if (!settings.docker)
        uv_run(loop, UV_RUN_NOWAIT);
    feeder_open(&sender);
    if (settings.consumer_rate)
        consumer_open();
    sender.start = uv_hrtime() + (settings.shape->warm_up ? warm_up_ms * 1000000 : SET_UP_NS);
    sender.end = sender.start + settings.milliseconds * 1000000;
    waits_open(&sender, quiet, &requests);

    uv_timer_init(loop, &timer);
    uv_timer_start(&timer, on_tick, 1, 1);
    if (uv_thread_create(&thread, feed_and_watch, allocate(busy_count, sizeof(double))) != 0)
        errx(EXIT_FAILURE, "cannot start the feeder's thread");
    while (!settings.shape->warm_up && uv_hrtime() < sender.start)
        sched_yield();
    uv_run(loop, UV_RUN_DEFAULT);
    uv_thread_join(&thread);

    getrusage(RUSAGE_SELF, &usage);
    outcome->peak_kib = (double)usage.ru_maxrss;
    waits_record(outcome, closed);
}

result run(const drain *d, const script *load, double pace)
{
    int status;

    outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(NULL);
    const pid_t child = outcome == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        sender.pace = pace;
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
