/* The follower's state machine keeps its promise against a model daemon: each requested line is
 * shown once and unaltered, or there is a report; and there is no report without cause.
 *
 * The bits of settings[0] choose the daemon and the flags. settings[1] is the tail plus 1, or 0 for
 * none; settings[2] is --since in ms, and settings[3] the lines logged before the follower starts.
 * The body is a list of actions, each a byte that chooses it and a byte for its argument. */
#include "follow/world.h"
#include "fuzz/harness/harness.h"

#define DAY_TWO_NOON (INT64_C(36) * 3600 * 1000000000)

enum {
    PODMAN = 1,
    TTY = 2,
    NO_REATTACH = 4,
    BY_ID = 8,
    REFUSES_EVENTS = 16,
    HIDES_ERRORS = 32, /* for dockerd; podman refuses /libpod/ instead */
    SINCE_SEEKS = 64,
    STARTS_STOPPED = 128,

    MILLISECOND = 1000000,
    MOST_ACTIONS = 200
};

/* A report has a cause if the log lost something that the follower needed, or if a container went
 * away at a time when the follower could not keep up. */
static bool report_has_cause;
static bool container_left; /* these two are since the world last settled */
static bool disturbed;

static model_container *choose_container(uint8_t argument)
{
    const int back = argument >= 224 ? argument % w.daemon.count : 0;

    return &w.daemon.containers[w.daemon.count - 1 - back];
}

static account *account_of(const model_container *c)
{
    return &w.oracle.accounts[c - w.daemon.containers];
}

/* ---- What containers and their users do ---- */

static void log_records(uint8_t argument, text_kind kind, int count)
{
    model_container *c = choose_container(argument);
    const int first = c->size;

    for (int i = 0; i < count; i++)
        daemon_log(&w.daemon, c, kind, argument & 1 ? UNMUX_STDERR : UNMUX_STDOUT);

    /* Only a second read tells a record that is stamped back from one that dockerd repeats, or a
     * whole record from one that podman has torn. */
    for (int i = first; i < c->size; i++) {
        const model_record *before = daemon_record_before(c, i);

        disturbed |= w.daemon.podman || (before && c->log[i].time < before->time);
    }
}

static void log_lines(uint8_t argument)
{
    log_records(argument, WHOLE_LINE, 1 + argument / 2 % 4);
}

static void flood(uint8_t argument)
{
    log_records(argument, WHOLE_LINE, 30 + argument / 2);
}

static void log_oddly(uint8_t argument)
{
    static const text_kind kinds[] = {WHOLE_LINE, WITH_STAMP, PART, LONG_PART};
    const text_kind kind = kinds[argument / 2 % 4];

    log_records(argument, kind, 1);
    if (kind == WHOLE_LINE) /* lines that come in one read can share their time */
        log_records(argument, TWIN, 1 + argument / 8 * 3);
    disturbed = true;
}

static void start(uint8_t argument)
{
    daemon_start(&w.daemon, choose_container(argument));
    disturbed = true;
}

static void stop(uint8_t argument)
{
    daemon_stop(&w.daemon, choose_container(argument));
}

static void restart(uint8_t argument)
{
    stop(argument);
    start(argument);
    log_lines(argument);
}

static void remove_container(uint8_t argument)
{
    daemon_remove(&w.daemon, choose_container(argument));
    container_left = true;
}

static void replace(uint8_t argument)
{
    model_container *old = choose_container(0);

    if (argument & 1)
        daemon_rename(&w.daemon, old);
    else
        daemon_remove(&w.daemon, old);
    container_left = true;
    if (daemon_create(&w.daemon) && argument & 2)
        restart(0);
    disturbed = true;
}

/* ---- What goes wrong ---- */

static void rotate(uint8_t argument)
{
    model_container *c = choose_container(0);
    account *a = account_of(c);
    const bool has_shown = a->last_shown[0] > 0 || a->last_shown[1] > 0;

    daemon_rotate(c, 1 + argument % 64); /* a daemon rotates only to make room for a record */
    if (c->oldest >= oracle_first_unshown(&w.oracle, c) || !has_shown || w.oracle.since > 0)
        report_has_cause = true;
    if (!has_shown && c->oldest > a->first_owed)
        a->first_owed = c->oldest;
    disturbed = true;
}

static void damage(uint8_t argument)
{
    const model_container *c = choose_container(argument);
    const int size = c->size;

    /* Where a first tail or `since` may leave an answer empty, no client can see hidden damage. */
    const bool awaits_tail = w.machine.settings.tail != ALL_LINES && !w.has_settled;

    if (w.daemon.hides_errors && (awaits_tail || w.oracle.since > 0))
        return;
    log_records(argument, DAMAGE, 1);
    if (c->size == size)
        return;
    report_has_cause = true;
    account_of(c)->end_was_lost |= w.daemon.hides_errors;
}

static void set_clock_back(uint8_t argument)
{
    w.daemon.clock -= (20 + argument % 64) * INT64_C(1000) * MILLISECOND;
    w.daemon.clock--; /* so that no time comes twice */
    disturbed = true;
}

/* A first tail that is cut inside its opening run of twins leaves no way to count them. */
static bool tail_starts_with_twins(void)
{
    const model_container *c = &w.daemon.containers[0];
    const model_answer *a = &w.exchanges[SNAPSHOT].answer;

    if (w.has_settled || w.exchanges[SNAPSHOT].stage != OPEN || a->request.tail == ALL_LINES)
        return false;
    return a->next - a->sent + 1 < c->size && c->log[a->next - a->sent + 1].kind == TWIN;
}

static void note_outage(void)
{
    disturbed = true;
    report_has_cause |= tail_starts_with_twins();
    report_has_cause |= !w.machine.settings.reattach;
}

static void cut(uint8_t argument)
{
    note_outage();
    if (argument % 4 < CHANNELS)
        world_cut(argument % 4);
    else
        world_set_events(EVENTS_BROKEN);
}

static void toggle_daemon(uint8_t argument)
{
    (void)argument;
    note_outage();
    w.daemon_is_down = !w.daemon_is_down;
    for (channel c = QUERY; c < CHANNELS && w.daemon_is_down; c++)
        world_cut(c);
    world_set_events(w.daemon_is_down ? EVENTS_BROKEN : EVENTS_FLOWING);
}

/* Once the run is over, podman ends a live answer that is not read in time, and dockerd 20.10 may
 * end one at any point. Before then, dockerd may send its last record again. */
static void upset_live_answer(uint8_t argument)
{
    model_answer *a = &w.exchanges[LIVE].answer;

    if (w.exchanges[LIVE].stage != OPEN || a->unsent.size > 0 || a->finished)
        return;
    const model_container *c = a->container;
    const bool run_is_over = !c->running || c->runs != a->run;

    disturbed = true;
    if (run_is_over && argument & 1) {
        a->limit = w.daemon.podman ? a->sent + 1 : a->sent;
        account_of(c)->end_was_lost |= !w.daemon.podman;
    } else if (!w.daemon.podman && a->next > a->tail_end &&
               c->log[a->next - 1].kind == WHOLE_LINE && !c->log[a->next - 1].continues) {
        a->next--;
    }
}

/* ---- What the follower gets to do. While none of these is chosen, its reader is paused ---- */

/* On podman, it may be left between the news of a record and the read that would show it. */
static void advance(uint8_t argument)
{
    disturbed |= w.daemon.podman;
    world_advance(argument % CHANNELS, argument < 192 ? 1U + argument / CHANNELS : LONGEST_FEED);
}

static void deliver_event(uint8_t argument)
{
    (void)argument;
    world_deliver_event();
}

static void serve(uint8_t argument)
{
    world_serve(1U + argument % 8);
}

static void fire_timer(uint8_t argument)
{
    (void)argument;
    world_fire_timer();
}

static void step(uint8_t argument)
{
    disturbed |= w.daemon.podman;
    for (int i = 0; i <= argument % 32; i++)
        world_step();
}

/* The case that daemons get wrong most: a run that ends while its last lines are on their way. */
static void stop_with_lines_unsent(uint8_t argument)
{
    step(argument);
    if (argument & 1)
        flood(argument % 224);
    else
        log_lines(0);
    stop(0);
    upset_live_answer(1);
}

static void settle(uint8_t argument)
{
    (void)argument;
    report_has_cause |= container_left && disturbed;
    world_settle();
    container_left = false;
    disturbed = false;

    /* The tail has been taken by now. */
    const int64_t tail = w.machine.settings.tail;
    account *first = &w.oracle.accounts[0];

    if (!w.has_settled && tail < w.daemon.containers[0].size - first->first_owed)
        first->first_owed = w.daemon.containers[0].size - (int)tail;
    w.has_settled = true;

    const bool false_report = w.machine.failed && !report_has_cause && !w.stamp_unchecked;

    CHECK(!false_report);
    CHECK(w.reports > 0 || !w.machine.failed);
}

#define ACTION(name)                                                                               \
    {                                                                                              \
#name, name                                                                                \
    }

/* Inputs choose these by their order, so a new one may only take the place of a repeat. */
static const struct {
    const char *name;
    void (*run)(uint8_t argument);
} actions[] = {
    ACTION(settle),
    ACTION(log_lines),
    ACTION(flood),
    ACTION(log_oddly),
    ACTION(start),
    ACTION(stop),
    ACTION(restart),
    ACTION(remove_container),
    ACTION(replace),
    ACTION(rotate),
    ACTION(damage),
    ACTION(set_clock_back),
    ACTION(cut),
    ACTION(toggle_daemon),
    ACTION(upset_live_answer),
    ACTION(advance),
    ACTION(deliver_event),
    ACTION(serve),
    ACTION(fire_timer),
    ACTION(step),
    ACTION(step),
    ACTION(stop_with_lines_unsent),
    ACTION(log_lines),
    ACTION(log_oddly),
};

static void set_up_daemon(uint8_t flags, int lines)
{
    model_daemon *d = &w.daemon;

    memset(d, 0, offsetof(model_daemon, containers));
    d->event_count = 0;
    d->podman = flags & PODMAN;
    d->tty = flags & TTY;
    d->hides_errors = flags & HIDES_ERRORS;
    d->refuses_libpod = flags & HIDES_ERRORS;
    d->since_seeks = flags & SINCE_SEEKS && !d->podman;
    d->clock = DAY_TWO_NOON;
    daemon_create(d);
    if (lines > 0 || !(flags & STARTS_STOPPED))
        start(0);
    log_records(0, WHOLE_LINE, lines);
    if (flags & STARTS_STOPPED)
        stop(0);
}

static void set_up(const uint8_t *settings)
{
    const uint8_t flags = settings[0];
    const machine_settings wanted = {
        .name = flags & BY_ID ? w.daemon.containers[0].id : MODEL_NAME,
        .tail = settings[1] > 0 ? settings[1] - 1 : ALL_LINES,
        .since = settings[2] > 0 ? DAY_TWO_NOON + settings[2] * MILLISECOND : 0,
        .reattach = !(flags & NO_REATTACH)};

    NOTE("Flags %#x, tail %d, since %d ms, %d lines", flags, settings[1] - 1, settings[2],
         settings[3]);
    set_up_daemon(flags, settings[3]);
    oracle_open(&w.oracle, &w.daemon, wanted.since);
    if (wanted.tail < settings[3])
        w.oracle.accounts[0].first_allowed = settings[3] - (int)wanted.tail;
    world_start(wanted, flags & REFUSES_EVENTS);

    /* Until the first inspection, it is open which container is meant. */
    while (!w.inspected)
        world_step();
    report_has_cause = false;
    container_left = false;
    disturbed = true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const fuzz_input input = fuzz_parse(data, size);

    set_up(input.head.settings);
    for (size_t i = 0; i + 1 < input.size && i < 2 * MOST_ACTIONS; i += 2) {
        const size_t choice = input.body[i] % (sizeof actions / sizeof *actions);

        NOTE("%s(%d)", actions[choice].name, input.body[i + 1]);
        actions[choice].run(input.body[i + 1]);
    }
    NOTE("Every container stops");
    for (int i = 0; i < w.daemon.count; i++)
        daemon_stop(&w.daemon, &w.daemon.containers[i]);
    settle(0);
    w.oracle.reported = w.machine.failed;
    oracle_close(&w.oracle);
    CHECK(w.machine.settings.reattach || w.machine.state == DONE);
    return 0;
}
