/* unmux-follow: follows many containers' logs on one thread. Input wakes a container in the
 * kernel's queue, and each turn of the loop serves that queue for a short time. */
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "events.h"
#include "listeners.h"
#include "memory.h"
#include "output.h"
#include "programs/common/stdout.h"

enum {
    GRACE_MS = 5000, /* for a name to come back, once every container is gone */
    SOON_MS = 20,
    LEAST_SPARE_FILES = 12 /* libuv and libcurl take most of these, and abort without them */
};

static options settings;
static container **containers;
static size_t busy_count; /* of those that are not idle */
static size_t done_count;

static unmux_queue queue;
static uv_idle_t turns; /* while it is active, the loop polls without sleeping */
static alarm_timer exit_timer;

static void stop_if_flushed(void *unused)
{
    (void)unused;
    if (output_flush())
        uv_stop(uv_default_loop());
    else
        alarm_set(&exit_timer, SOON_MS, stop_if_flushed);
}

/* Call after any call to a container's machine. */
static void take_stock(container *c)
{
    const bool idle = machine_is_idle(&c->machine);
    const bool done = c->machine.state == DONE;

    if (settings.reattach)
        listeners_update(c);
    if (idle == c->idle && done == c->done)
        return;
    if (idle != c->idle)
        busy_count = idle ? busy_count - 1 : busy_count + 1;
    if (done)
        done_count++;
    c->idle = idle;
    c->done = done;

    if (busy_count > 0)
        alarm_clear(&exit_timer);
    else
        alarm_set(&exit_timer, done_count == settings.name_count ? 0 : GRACE_MS, stop_if_flushed);
}

static unmux_status serve(void *context, unmux_budget *budget)
{
    const bool more = container_serve(context, budget);

    take_stock(context);
    if (output_stalled()) /* all share the output, so nobody else can go on */
        unmux_queue_end_turn(&queue);
    return more ? UNMUX_YIELDED : UNMUX_NEED_INPUT;
}

static void turn(uv_idle_t *idle)
{
    const bool more =
        !output_stalled() && unmux_queue_turn_for(&queue, UNMUX_TURN_NS, uv_hrtime, serve);

    if (!output_flush() || !more)
        uv_idle_stop(idle);
}

static void resume(void)
{
    if (!output_stalled())
        uv_idle_start(&turns, turn);
}

static void wake(container *c)
{
    take_stock(c);
    unmux_queue_wake(&queue, &c->node);
    resume();
}

static void on_subscription(subscription state)
{
    for (size_t i = 0; i < settings.name_count; i++)
        machine_subscription(&containers[i]->machine, state);
}

/* Each container takes a socket, and the usual soft limit is only 1,024. */
static void secure_files(void)
{
    struct rlimit limit;
    int spare[LEAST_SPARE_FILES];

    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    for (size_t i = 0; i < LEAST_SPARE_FILES; i++)
        if ((spare[i] = open("/", O_PATH)) < 0)
            errx(EXIT_FAILURE, TOO_FEW_FILES, getdtablesize());
    for (size_t i = 0; i < LEAST_SPARE_FILES; i++)
        close(spare[i]);
}

int main(int argc, char **argv)
{
    atexit(check_stdout);
    settings = parse_options(argc, argv);
    secure_files();
    output_open(resume);
    uv_idle_init(uv_default_loop(), &turns);
    alarm_open(&exit_timer, NULL);

    containers = needed(calloc(settings.name_count, sizeof(container *)));
    busy_count = settings.name_count;
    for (size_t i = 0; i < settings.name_count; i++) {
        containers[i] = container_open(&settings, settings.names[i], wake);
        machine_start(&containers[i]->machine);
        wake(containers[i]);
    }
    if (settings.reattach)
        events_open(&settings.daemon, on_subscription);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);

    for (size_t i = 0; i < settings.name_count; i++)
        if (containers[i]->machine.failed)
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
