#include "world.h"

#include <inttypes.h>

#include "fuzz/model/check.h"

enum {
    SOON_MS = 2000,   /* a longer timeout gives every event time to come */
    QUIET_ROUNDS = 4, /* of timeouts that show nothing new */
    MOST_STEPS = 200000
};

static const char *const channel_names[] = {"query", "snapshot", "live"};

world w;

static exchange *ask(channel c, const char *subject)
{
    exchange *x = &w.exchanges[c];

    CHECK_EQ(x->stage, UNUSED);
    x->stage = ASKED;
    snprintf(x->subject, sizeof x->subject, "%s", subject);
    return x;
}

void host_inspect(machine *m, const char *id_or_name)
{
    (void)m;
    NOTE("    asks about %s", id_or_name);
    ask(QUERY, id_or_name)->is_inspection = true;
}

void host_get_log(machine *m, channel c, const log_request *request)
{
    exchange *x = ask(c, request->id);

    (void)m;
    NOTE("    asks for a %s of %s, tail %" PRId64, channel_names[c], request->id,
         request->tail == ALL_LINES ? -1 : request->tail);
    x->is_inspection = false;
    x->answer.request = *request;
}

void host_cancel(machine *m, channel c)
{
    (void)m;
    w.exchanges[c].stage = UNUSED;
}

void host_set_timer(machine *m, uint64_t milliseconds)
{
    (void)m;
    w.has_timer = true;
    w.timer_ms = milliseconds;
}

void host_show(void *m, const unmux_line *line)
{
    w.oracle.reported = ((machine *)m)->failed;
    w.shown++;
    oracle_see_line(&w.oracle, line);
}

void host_report(machine *m, const char *heading, const char *lines)
{
    NOTE("    reports: %s%s", heading, lines);
    w.reports++;
    w.oracle.reported = m->failed;
}

void world_start(machine_settings settings, bool refuses_events)
{
    memset(&w, 0, offsetof(world, daemon));
    w.machine.settings = settings;
    w.delivered_events = w.daemon.event_count;
    w.events = EVENTS_REFUSED;
    machine_start(&w.machine);
    if (!settings.reattach)
        return;
    w.events = refuses_events ? EVENTS_REFUSED : EVENTS_FLOWING;
    machine_subscription(&w.machine, w.events);
}

static void learn_of_runs(int container, int runs)
{
    account *a = &w.oracle.accounts[container];

    if (runs > a->known_runs)
        a->known_runs = runs;
}

static void accept_request(exchange *x)
{
    const model_container *c = daemon_find(&w.daemon, x->subject);

    x->stage = ACCEPTED;
    if (w.daemon_is_down) {
        x->status = 0;
    } else if (!x->is_inspection && x->answer.request.libpod && w.daemon.refuses_libpod) {
        x->status = 403;
    } else if (!c) {
        x->status = 404;
    } else {
        x->status = 200;
        x->container = (int)(c - w.daemon.containers);
        x->runs = c->runs;
        if (x->is_inspection)
            x->inspection = daemon_inspect(&w.daemon, c);
        else
            daemon_open_log(c, &x->answer);
    }
}

static void end_exchange(channel c, long status, const char *fault)
{
    NOTE("  The %s ends: %s", channel_names[c], fault ? fault : "complete");
    w.exchanges[c].stage = UNUSED;
    if (c == QUERY && w.machine.check.scope == ONE_LINE)
        w.stamp_unchecked |= status == 404 || (!fault && !w.exchanges[c].answer.in_window);
    machine_ended(&w.machine, c, (answer_end){.status = status, .fault = fault});
}

static void deliver_head(channel c)
{
    exchange *x = &w.exchanges[c];

    if (x->status != 200) {
        end_exchange(c, x->status, x->status ? "refused" : "unreachable");
    } else if (x->is_inspection) {
        NOTE("  Inspected: %s, run %d, running %d", x->inspection.id, x->runs,
             x->inspection.running);
        x->stage = UNUSED;
        if (w.machine.settings.reattach || !w.inspected)
            learn_of_runs(x->container, x->runs);
        w.inspected = true;
        machine_inspected(&w.machine, &x->inspection);
    } else {
        /* podman has begun to watch the file by now, and what came since the tail is left out. */
        if (w.daemon.podman && x->answer.request.tail != ALL_LINES)
            x->answer.dropped = x->answer.container->size - x->answer.tail_end;
        x->stage = OPEN;
        machine_opened(&w.machine, c);
    }
}

static bool deliver_bytes(channel c, size_t most_bytes)
{
    model_answer *a = &w.exchanges[c].answer;

    if (a->unsent.size == 0 && !a->finished && !daemon_continue_log(&w.daemon, a))
        return false;
    if (a->unsent.size == 0) {
        end_exchange(c, 200, NULL);
        return true;
    }
    const unmux_input bytes = {a->unsent.data,
                               a->unsent.size < most_bytes ? a->unsent.size : most_bytes};

    if (!machine_feed(&w.machine, c, bytes))
        return false;
    a->unsent.data += bytes.size;
    a->unsent.size -= bytes.size;
    return true;
}

bool world_advance(channel c, size_t most_bytes)
{
    switch (w.exchanges[c].stage) {
    case ASKED:
        accept_request(&w.exchanges[c]);
        return true;
    case ACCEPTED:
        deliver_head(c);
        return true;
    case OPEN:
        return deliver_bytes(c, most_bytes);
    default:
        return false;
    }
}

bool world_deliver_event(void)
{
    if (w.events != EVENTS_FLOWING || w.delivered_events == w.daemon.event_count)
        return false;
    const model_event *e = &w.daemon.events[w.delivered_events++];
    const bool is_wanted = e->container == 0 || strcmp(w.machine.settings.name, MODEL_NAME) == 0;

    NOTE("  Event %d about %s", e->event.action, e->event.id);
    if (e->event.action == STARTED && is_wanted && w.machine.state != DONE)
        learn_of_runs(e->container, e->run);
    machine_event(&w.machine, &e->event);
    return true;
}

bool world_serve(size_t frames)
{
    const machine_state before = w.machine.state;
    const bool had_input = !reader_is_empty(&w.machine.reader);
    const bool had_room = machine_wants(&w.machine, QUERY);
    unmux_budget budget = {SIZE_MAX, frames};
    const bool more = machine_serve(&w.machine, &budget);

    return more || budget.frames < frames || w.machine.state != before ||
           had_room != machine_wants(&w.machine, QUERY) ||
           (had_input && reader_is_empty(&w.machine.reader));
}

static bool has_request_to_accept(void)
{
    for (channel c = QUERY; c < CHANNELS; c++)
        if (w.exchanges[c].stage == ASKED)
            return true;
    return false;
}

static bool move_anything(void)
{
    for (channel c = QUERY; c < CHANNELS; c++)
        if (world_advance(c, LONGEST_FEED))
            return true;
    return world_serve(SIZE_MAX) || has_request_to_accept() || world_deliver_event();
}

bool world_fire_timer(void)
{
    if (!w.has_timer)
        return false;
    /* A daemon that has something to send is not silent. */
    if (w.timer_ms > 0 && w.machine.state == FOLLOWING && world_advance(LIVE, LONGEST_FEED))
        return true;
    if (w.timer_ms > SOON_MS && world_deliver_event())
        return true;
    NOTE("  %" PRIu64 " ms pass", w.timer_ms);
    w.has_timer = false;
    machine_timeout(&w.machine);
    return true;
}

static bool is_timer_due(void)
{
    return w.has_timer && w.timer_ms == 0;
}

bool world_step(void)
{
    if (is_timer_due())
        return world_fire_timer();
    return move_anything() || world_fire_timer();
}

/* Whether it is waiting for the daemon's news, as opposed to trying something again. */
static bool is_at_rest(void)
{
    const bool following = w.machine.state == FOLLOWING && !w.has_timer;

    return following || w.machine.state == WAITING || w.machine.state == DONE;
}

void world_settle(void)
{
    int quiet_rounds = 0;
    long shown = w.shown;

    w.daemon_is_down = false;
    if (w.events == EVENTS_BROKEN)
        world_set_events(EVENTS_FLOWING);
    for (int steps = 0; quiet_rounds < QUIET_ROUNDS; steps++) {
        CHECK_LE(steps, MOST_STEPS);
        if (is_timer_due() ? world_fire_timer() : move_anything())
            continue;
        if (is_at_rest())
            quiet_rounds = w.shown == shown ? quiet_rounds + 1 : 0;
        shown = w.shown;

        /* With events, nothing may depend on the rare look that makes up for a dropped one. */
        const bool awaits_news = w.timer_ms > 10 * SOON_MS && w.machine.state == WAITING;

        if (quiet_rounds < QUIET_ROUNDS && !awaits_news)
            world_fire_timer();
    }
}

void world_cut(channel c)
{
    if (w.exchanges[c].stage != UNUSED)
        end_exchange(c, w.exchanges[c].stage == OPEN ? 200 : 0, "cut");
}

void world_set_events(subscription events)
{
    if (w.events == EVENTS_REFUSED || w.events == events)
        return;
    w.events = events;
    machine_subscription(&w.machine, events);
}
