#include "machine.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    SHORTEST_BACKOFF_MS = 100,
    LONGEST_BACKOFF_MS = 2000,
    NO_NEWS_MS = 60000, /* a daemon drops events that are not read in time */
    REMOVAL_MS = 3000,  /* long enough for a broken subscription to be renewed */
    HEAD_MS = 1000,     /* podman 3 sends no head until it has a line */
    SEEK_MS = 250, /* podman may seek to the end of a live log only after it has sent the head */
    SILENCE_MS = 500,

    QUIET_SERVER_ERRORS = 2,  /* podman's, for a removal or a half-written record */
    MOST_SERVER_ERRORS = 7,   /* which take 5 s of tries */
    STAMP_PRECISION_NS = 1000 /* podman reads a time as a float */
};

/* ---- Reports, waits and the end ---- */

__attribute__((format(printf, 2, 3))) static void report(machine *m, const char *format, ...)
{
    char text[LONGEST_MESSAGE + 128];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    host_report(m, "", text);
}

static void report_daemon_error(machine *m)
{
    if (m->reader.result.error_size > 0)
        host_report(m, "daemon error: ", m->reader.error);
}

static void report_loss(machine *m, loss kind)
{
    static const char *const texts[] = {
        [GAP] = "lines may be missing here: the log was rotated or damaged",
        [MAY_BE_TORN] = "lines may be missing or torn: with --rm, podman's log cannot be checked",
        [MAY_HOLD_STAMP] = "a line may be altered: a timestamp inside it may be the daemon's"};

    m->failed = true;
    if (kind == GAP)
        assembler_finish(&m->reader.assembler);
    if (m->current->reported[kind])
        return;
    m->current->reported[kind] = true;
    report_daemon_error(m);
    report(m, "%s", texts[kind]);
}

/* The channel whose answer the reader has, or CHANNELS. */
static channel being_read(const machine *m)
{
    if (m->state == PROBING || m->state == CATCHING_UP)
        return SNAPSHOT;
    return m->state == FOLLOWING ? LIVE : CHANNELS;
}

/* Abandons every request. */
static void stop_in(machine *m, machine_state state)
{
    for (channel c = QUERY; c < CHANNELS; c++)
        host_cancel(m, c);
    m->check.scope = NO_CHECK;
    m->live_is_open = false;
    m->state = state;
}

static void finish(machine *m)
{
    assembler_finish(&m->reader.assembler);
    stop_in(m, DONE);
}

static void give_up(machine *m, const char *fault)
{
    m->failed = true;
    if (being_read(m) != CHANNELS)
        reader_salvage(&m->reader);
    finish(m);
    if (fault)
        report(m, "%s", fault);
    else
        report_daemon_error(m);
}

static void wait_for(machine *m, uint64_t milliseconds)
{
    stop_in(m, WAITING);
    host_set_timer(m, m->news ? 0 : milliseconds);
}

/* At once after progress, since the container may be about to be removed. */
static void try_again(machine *m)
{
    wait_for(m, m->backoff);
    m->backoff = m->backoff > 0 ? 2 * m->backoff : SHORTEST_BACKOFF_MS;
    if (m->backoff > LONGEST_BACKOFF_MS)
        m->backoff = LONGEST_BACKOFF_MS;
}

static void back_off(machine *m)
{
    if (m->backoff == 0)
        m->backoff = SHORTEST_BACKOFF_MS;
    try_again(m);
}

static void await_news(machine *m)
{
    m->in_outage = false;
    m->server_errors = 0;
    if (m->events == EVENTS_FLOWING)
        wait_for(m, NO_NEWS_MS);
    else
        back_off(m);
}

static void note_progress(machine *m)
{
    m->backoff = 0;
    m->server_errors = 0;
    m->in_outage = false;
}

/* ---- Requests ---- */

static void ask_about(machine *m, machine_state state, const char *subject)
{
    stop_in(m, state);
    history_age_starts(&m->history);
    host_inspect(m, subject);
}

/* A name can pass to another container, so the one that had it is read to its end first. */
static void inspect(machine *m)
{
    m->news = false;
    if (m->current)
        ask_about(m, INSPECTING, m->id);
    else
        ask_about(m, *m->id ? LOOKING_UP : INSPECTING, m->settings.name);
}

static bool uses_libpod(const machine *m)
{
    return m->latest.podman && m->latest.tty && !m->current->libpod_refused;
}

static bool reads_live(const machine *m)
{
    return !m->latest.podman || m->latest.auto_remove;
}

static bool has_one_run(const machine *m)
{
    return m->latest.auto_remove && m->latest.first_run;
}

/* With a tail, the assembler applies `since`. If the daemon did, and left nothing, there would be
 * no record to mark where the tail was taken. */
static int64_t daemon_since(const machine *m)
{
    return m->settings.tail == ALL_LINES ? m->settings.since : 0;
}

static void get_log(machine *m, channel c, int64_t tail, int64_t since)
{
    const log_request request = {
        .id = m->id, .tail = tail, .since = since, .follow = c == LIVE, .libpod = uses_libpod(m)};

    m->answers[c] = (answer){.tail = tail};
    m->current->was_asked_for = true;
    host_get_log(m, c, &request);
}

static bool has_position(const machine *m)
{
    return m->current->bookmark.position.records > 0;
}

/* What the plans of all answers share. */
static read_plan plan_for(const machine *m, channel c)
{
    return (read_plan){.mode = m->latest.tty && !uses_libpod(m) ? UNMUX_RAW : UNMUX_FRAMED,
                       .flaw = m->latest.podman ? RAGGED_END : SOUND,
                       .tail = m->answers[c].tail,
                       .anchor = m->answers[c].tail == ALL_LINES ? AT_START : ADRIFT};
}

static void probe(machine *m)
{
    m->state = PROBING;
    get_log(m, SNAPSHOT, 1, 0);
    reader_start(&m->reader, plan_for(m, SNAPSHOT));
}

static void catch_up(machine *m)
{
    bookmark *b = &m->current->bookmark;
    const int64_t tail = b->search.tail;

    m->state = CATCHING_UP;
    get_log(m, SNAPSHOT, tail, daemon_since(m));

    read_plan plan = plan_for(m, SNAPSHOT);

    /* The log may have grown since that tail began at the damage. So it counts as the start only
     * for a position that nothing else can anchor. */
    if (tail == b->safe_tail && b->position.anchor != AFTER_RECORD)
        plan.anchor = AT_START;
    plan.position = &b->position;
    plan.all_new = !has_position(m) && tail == b->first_tail;
    plan.spans_runs = true;
    plan.expected = b->search.last_record;
    reader_start(&m->reader, plan);
}

static void follow(machine *m)
{
    read_plan plan = plan_for(m, LIVE);

    if (!m->latest.podman)
        plan.flaw = REPEATS;
    else
        plan.flaw = reads_live(m) ? SOUND : TEARS;
    plan.position = &m->current->bookmark.position;
    plan.all_new = !has_position(m);
    if (plan.all_new)
        plan.anchor = AT_START;
    /* An answer that was held back comes after a snapshot, which has had all earlier runs. */
    plan.spans_runs = !m->live_is_open && !has_one_run(m);
    reader_start(&m->reader, plan);
    m->state = FOLLOWING;
    host_set_timer(m, SILENCE_MS);
}

/* A first read of the whole log needs no snapshot, for which a brief job may leave no time. */
static void open_live(machine *m)
{
    const instance *current = m->current;

    if (!current->was_asked_for && current->bookmark.first_tail == ALL_LINES && reads_live(m)) {
        get_log(m, LIVE, ALL_LINES, daemon_since(m));
        follow(m);
        return;
    }
    const int64_t tail =
        current->live_tail ? current->live_tail : bookmark_tail(&current->bookmark);

    get_log(m, LIVE, reads_live(m) ? tail : 0, daemon_since(m));
    m->state = OPENING;
    host_set_timer(m, HEAD_MS);
}

/* ---- Which container is followed ---- */

static void report_missed_containers(machine *m)
{
    if (!history_take_missed(&m->history, m->current))
        return;
    m->failed = true;
    report(m, "lines may be missing: another container ran under this name, and was not read");
}

static void on_name_unused(machine *m)
{
    report_missed_containers(m);
    await_news(m);
}

static void leave_removed(machine *m)
{
    instance *gone = m->current;
    const bool unread = gone->coverage == UNREAD || m->in_outage || instance_has_later_run(gone);

    if (unread)
        m->failed = true;
    assembler_finish(&m->reader.assembler);
    if (unread)
        report(m, "%s; it was removed before its log was read", m->removal);
    gone->start = NO_START;
    gone->removed = true;
    m->current = NULL;
    m->backoff = 0;
    if (m->settings.reattach && m->by_name)
        inspect(m);
    else
        finish(m);
}

/* The event of a start may still be on its way, but it comes before that of the removal. */
static void on_removed(machine *m, const char *fault)
{
    m->removal = fault;
    if (m->settings.reattach && m->events != EVENTS_REFUSED && !m->current->destroyed) {
        stop_in(m, REMOVING);
        host_set_timer(m, REMOVAL_MS);
    } else {
        leave_removed(m);
    }
}

static void on_run_read(machine *m)
{
    m->current->coverage = VERIFIED;
    assembler_finish(&m->reader.assembler);
    if (!m->settings.reattach)
        finish(m);
    else if (m->by_name && !m->has_name)
        ask_about(m, LOOKING_UP, m->settings.name);
    else
        await_news(m);
}

static void switch_to(machine *m, instance *next, const inspection *i)
{
    if (!*m->id) {
        m->by_name = m->has_name;
        next->bookmark.first_tail = m->settings.tail;
    }
    if (m->current) /* it has lost the name, so its later runs are not wanted */
        m->current->start = NO_START;
    m->current = next;
    memcpy(m->id, next->id, sizeof m->id);
    m->reader.assembler.restamps = i->podman || i->journald;
}

/* Without `reattach`, only the run of the first inspection is wanted. */
static void note_run(machine *m, const inspection *i, bool is_first)
{
    instance *current = m->current;
    const bool is_new_run = i->run != current->run;
    const bool is_first_run_still = !is_new_run && m->latest.running && i->run != 0;
    const bool is_wanted = m->settings.reattach || is_first || is_first_run_still;

    m->latest = *i;
    m->latest.running = i->running && is_wanted;
    current->run = i->run;
    current->finished = i->finished;
    if (current->start == OLD_START)
        current->start = NO_START;
    if (m->latest.running || (is_new_run && is_wanted))
        current->coverage = UNREAD;
    if (i->run == NEVER_STARTED && !i->running) { /* all that it logs will be new */
        current->bookmark.first_tail = ALL_LINES;
        current->coverage = VERIFIED;
    }
}

void machine_inspected(machine *m, const inspection *i)
{
    const bool has_name = strcmp(i->name, m->settings.name) == 0;
    const bool is_first = !*m->id;

    /* The daemon takes a name that is not in use, such as `db`, for the start of an ID. */
    const bool is_stranger = m->state == LOOKING_UP && !has_name;
    instance *found = is_stranger ? NULL : history_find(&m->history, i->id, m->current);

    if (!found || found->removed) { /* it keeps its name until the removal is complete */
        on_name_unused(m);
        return;
    }
    m->has_name = has_name;
    if (found != m->current)
        switch_to(m, found, i);
    if (has_name)
        report_missed_containers(m);
    note_run(m, i, is_first);

    /* podman treats the live answer of a paused or stopping container as that of a stopped one. */
    const bool can_follow = m->latest.running && (i->steady || !i->podman);

    if (found->coverage == VERIFIED)
        on_run_read(m);
    else if (m->reader.unstamped && has_position(m))
        give_up(m, "cannot resume: the daemon does not give its log timestamps");
    else if (can_follow)
        open_live(m);
    else
        probe(m);
}

/* ---- The ends of answers ---- */

/* 409: it is being removed. */
static bool means_absent(long status)
{
    return status == 404 || status == 409;
}

static void on_outage(machine *m, const char *fault)
{
    if (!m->in_outage)
        report(m, "%s; trying again", fault);
    m->in_outage = true;
    if (m->current && m->current->coverage == STREAMED) /* the daemon's end, not the run's */
        m->current->coverage = UNREAD;
    back_off(m);
}

/* A proxy gives a 5xx while the daemon restarts. But for a log that cannot be read, dockerd gives
 * 501, and podman gives 500 however often it is asked. */
static void on_failure(machine *m, answer_end end)
{
    const bool about_log = m->current && m->state != INSPECTING && m->state != LOOKING_UP;
    const bool absent = means_absent(end.status);
    const bool refused =
        end.permanent || end.status == 501 || (end.status >= 300 && end.status < 500);
    const bool run_was_streamed = m->current && m->current->coverage != UNREAD;
    const bool may_pass = run_was_streamed || (about_log && m->latest.podman);

    if (end.status == 500)
        m->server_errors++;

    if (m->state == LOOKING_UP && (absent || end.status == 400)) { /* 400: several IDs start so */
        on_name_unused(m);
    } else if (about_log && refused && uses_libpod(m)) {
        m->current->libpod_refused = true;
        wait_for(m, 0);
    } else if (absent && m->current) {
        on_removed(m, end.fault);
    } else if (end.status == 500 && may_pass && m->server_errors <= QUIET_SERVER_ERRORS) {
        back_off(m);
    } else if (refused || !m->settings.reattach ||
               (about_log && m->server_errors >= MOST_SERVER_ERRORS)) {
        give_up(m, end.fault);
    } else {
        on_outage(m, end.fault);
    }
}

static void on_probe_end(machine *m)
{
    bookmark *b = &m->current->bookmark;

    if (b->first_tail == 0 && m->reader.result.error_size > 0) {
        give_up(m, NULL);
        return;
    }
    bookmark_probed(b, &m->reader.result, daemon_since(m));
    catch_up(m);
}

static void on_caught_up(machine *m)
{
    const bool goes_on = m->latest.running || m->settings.reattach;

    if (goes_on && has_position(m) && m->current->bookmark.position.anchor == ADRIFT) {
        probe(m); /* a longer tail will anchor it */
    } else if (m->latest.running && m->live_is_open) {
        follow(m);
    } else if (m->latest.running) {
        try_again(m);
    } else if (goes_on && assembler_in_line(&m->reader.assembler)) {
        m->current->coverage = VERIFIED;
        wait_for(m, 0); /* the unfinished line may be of a run that has begun since */
    } else {
        on_run_read(m);
    }
}

static void on_snapshot_end(machine *m)
{
    switch (bookmark_judge(&m->current->bookmark, &m->reader.result)) {
    case CAUGHT_UP:
        on_caught_up(m);
        break;
    case OTHER_TAIL:
        catch_up(m);
        break;
    case DOUBTFUL:
        wait_for(m, 0);
        break;
    case MOVED:
        probe(m);
        break;
    case LOST:
        report_loss(m, GAP);
        m->live_is_open = false; /* it may hold records that were shown, and are now forgotten */
        probe(m);
        break;
    case UNREADABLE:
        report_loss(m, GAP);
        if (m->latest.running)
            back_off(m);
        else
            on_run_read(m);
    }
}

static void on_live_end(machine *m)
{
    if (m->reader.result.found && m->reader.result.error_size == 0)
        m->current->coverage = STREAMED;
    if (m->reader.unstamped && !m->settings.reattach)
        finish(m);
    else
        try_again(m);
}

static void fail_on_framing(machine *m, bool permanent)
{
    const unmux_decoder *decoder = &m->reader.scanner.decoder;
    char fault[128];

    snprintf(fault, sizeof fault, "%s at offset %" PRIu64, unmux_strerror(unmux_finish(decoder)),
             decoder->offset);
    on_failure(m, (answer_end){.fault = fault, .permanent = permanent});
}

static void on_log_end(machine *m, answer_end end)
{
    const read_result *result = &m->reader.result;
    const bool can_go_past_error = m->settings.reattach && !m->reader.unstamped;

    if (result->found && result->error_size > 0 && !can_go_past_error)
        give_up(m, NULL);
    else if (end.fault)
        on_failure(m, end);
    else if (unmux_finish(&m->reader.scanner.decoder) != UNMUX_OK)
        fail_on_framing(m, false); /* a proxy has hidden that the daemon was lost */
    else if (m->state == PROBING)
        on_probe_end(m);
    else if (m->state == CATCHING_UP)
        on_snapshot_end(m);
    else
        on_live_end(m);
}

/* ---- A timestamp inside a TTY's line ---- */

static void start_check(machine *m, int64_t line_time)
{
    log_request request = {.id = m->id, .tail = ALL_LINES, .unstamped = true};
    const bool has_later_time = line_time >= 0 && line_time < INT64_MAX - STAMP_PRECISION_NS;

    stamp_check_start(&m->check);
    if (line_time > STAMP_PRECISION_NS)
        request.since = line_time - STAMP_PRECISION_NS;
    if (m->check.scope == ONE_LINE && has_later_time)
        request.until = line_time + STAMP_PRECISION_NS;
    m->answers[QUERY] = (answer){0};
    host_get_log(m, QUERY, &request);
}

static void end_check(machine *m)
{
    host_cancel(m, QUERY);
    m->check.scope = NO_CHECK;
}

/* If the record has gone, showing the timestamp as text at least loses nothing. In a job that has
 * only run once, it must be text. */
static void on_stamp_absent(machine *m, answer_end end)
{
    const bool can_be_daemons = !has_one_run(m) || m->reader.assembler.restamps;

    if (end.fault && !means_absent(end.status)) {
        m->current->coverage = UNREAD;
        on_failure(m, end);
        return;
    }
    if (!m->check.has_line && can_be_daemons)
        report_loss(m, MAY_HOLD_STAMP);
    m->reader.origin = m->check.has_line ? FROM_DAEMON : FROM_CONTAINER;
}

/* Returns false if it must wait for the daemon. If the rest of the log lacks the timestamp, the
 * reader stays unsure, and the next call asks for the one line. */
static bool check_stamp(machine *m)
{
    const last_stamp *line = assembler_last(&m->reader.assembler, UNMUX_STDOUT);

    if (m->check.scope == NO_CHECK) {
        start_check(m, line->time);
        return false;
    }
    const bool is_one_line = m->check.scope == ONE_LINE;

    if (stamp_check_find(&m->check, line, &m->reader.record)) {
        m->reader.origin = FROM_CONTAINER;
        if (is_one_line)
            end_check(m);
        return true;
    }
    if (!m->answers[QUERY].ended)
        return false;
    end_check(m);
    if (is_one_line)
        on_stamp_absent(m, m->answers[QUERY].end);
    return true;
}

/* ---- Reading, and silences ---- */

static read_status read_answer(machine *m, const answer *a, unmux_budget *budget)
{
    const int64_t shown_before = m->reader.result.shown;
    const read_status status = reader_read(&m->reader, budget, a->ended && !a->end.fault);

    if (m->reader.result.shown == shown_before)
        return status;
    note_progress(m);
    m->current->reported[GAP] = false;
    m->current->coverage = UNREAD;
    bookmark_forget_misses(&m->current->bookmark);
    if (m->state == FOLLOWING && m->latest.podman)
        report_loss(m, MAY_BE_TORN);
    return status;
}

/* Until the position is found, the timer runs on, so that a busy log is not searched for ever. */
static void await_bytes(machine *m)
{
    if (m->state == FOLLOWING && m->heard && m->reader.result.found)
        host_set_timer(m, SILENCE_MS);
    m->heard = false;
}

bool machine_serve(machine *m, unmux_budget *budget)
{
    while (being_read(m) != CHANNELS) {
        const answer *a = &m->answers[being_read(m)];

        switch (read_answer(m, a, budget)) {
        case READ_YIELDED:
            return true;
        case READ_UNSURE:
            if (m->state == FOLLOWING && m->reader.plan.spans_runs)
                try_again(m); /* after a snapshot, a live answer needs no checks */
            else if (!check_stamp(m))
                return false;
            break;
        case READ_SUSPECT:
            stop_in(m, PROBING);
            probe(m);
            break;
        case READ_MALFORMED:
            fail_on_framing(m, true);
            break;
        case READ_ALL:
            if (!a->ended) {
                await_bytes(m);
                return false;
            }
            end_check(m);
            on_log_end(m, a->end);
        }
    }
    return false;
}

/* A snapshot shows where a TTY's unfinished record ends, and finds a position that is not here. */
static void on_silence(machine *m)
{
    if (m->heard) { /* the bytes are waiting for us */
        host_set_timer(m, SILENCE_MS);
        return;
    }
    const bool is_at_end = reader_note_silence(&m->reader);
    const bool found = m->reader.result.found;

    end_check(m);
    m->current->live_tail = found ? 0 : m->answers[SNAPSHOT].tail;
    if (is_at_end || !found)
        assembler_flush(&m->reader.assembler);
    if (is_at_end)
        note_progress(m);
    if (m->reader.unstamped)
        return;
    if (!is_at_end || instance_has_later_run(m->current)) /* this answer may be of either run */
        try_again(m);
}

/* ---- The other inputs ---- */

void machine_start(machine *m)
{
    m->reader.assembler.show = host_show;
    m->reader.assembler.context = m;
    m->reader.assembler.since = m->settings.since - daemon_since(m);
    if (!m->settings.name[strspn(m->settings.name, ".")]) /* in a URL, it would lead elsewhere */
        give_up(m, "that is not a container's name");
    else if (m->settings.reattach) /* until there is a subscription, a start could go unseen */
        m->state = WAITING;
    else
        inspect(m);
}

void machine_opened(machine *m, channel c)
{
    if (m->state != OPENING || c != LIVE)
        return;
    m->live_is_open = true;
    host_set_timer(m, m->latest.podman ? SEEK_MS : 0);
}

bool machine_wants(const machine *m, channel c)
{
    if (c == QUERY)
        return stamp_check_has_room(&m->check);
    return c == being_read(m) && reader_is_empty(&m->reader);
}

bool machine_feed(machine *m, channel c, unmux_input bytes)
{
    if (c == QUERY)
        return stamp_check_feed(&m->check, bytes);
    if (c != being_read(m) || !reader_feed(&m->reader, bytes))
        return false;
    m->heard = true;
    return true;
}

void machine_ended(machine *m, channel c, answer_end end)
{
    const bool is_inspection = c == QUERY && m->check.scope == NO_CHECK;

    m->answers[c].ended = true;
    m->answers[c].end = end;
    if (is_inspection || (m->state == OPENING && !m->live_is_open))
        on_failure(m, end);
}

void machine_timeout(machine *m)
{
    if (m->state == WAITING)
        inspect(m);
    else if (m->state == REMOVING)
        leave_removed(m);
    else if (m->state == OPENING)
        probe(m);
    else if (m->state == FOLLOWING)
        on_silence(m);
}

static void note_news(machine *m)
{
    const bool is_destroyed = m->current && m->current->destroyed;

    m->news = true;
    if (m->state == WAITING || (m->state == REMOVING && is_destroyed))
        host_set_timer(m, 0);
    else if (m->state == FOLLOWING)
        host_set_timer(m, SILENCE_MS);
}

void machine_event(machine *m, const event *e)
{
    const char *given = m->settings.name;
    const bool identified = *m->id;
    const bool has_name = strcmp(e->name, given) == 0 && (m->by_name || !identified);
    const bool is_current = m->current && strcmp(e->id, m->id) == 0;
    const bool may_be_meant = !identified && strncmp(e->id, given, strlen(given)) == 0;

    if (!has_name && !is_current && !may_be_meant)
        return;
    history_note_event(&m->history, e, has_name, m->current);
    note_news(m);
}

void machine_subscription(machine *m, subscription events)
{
    m->events = events;
    note_news(m);
}

bool machine_is_idle(const machine *m)
{
    return m->state == DONE || (*m->id && !m->current && !history_has_starts(&m->history));
}
