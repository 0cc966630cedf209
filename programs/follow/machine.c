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
    TICK_MS = 100,
    PATIENCE_MS = 1000, /* with a live answer, doubled for each miss */
    MOST_DOUBLINGS = 8,
    SEEK_MS = 250, /* podman may seek to the end of a live log only after it has sent the head */
    LULL_MS = 50,
    SILENCE_MS = 500,

    SPARE_RECORDS = 64,       /* a tail has room for so many new ones */
    SHORT_BURST = 64,         /* records that podman sends too quickly to be interrupted */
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
    m->host->report(m->context, text);
}

static void report_daemon_error(machine *m)
{
    const char *line = m->reader.error;
    const char *const end = line + m->reader.result.error_size;

    while (line < end) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        const char *line_end = newline ? newline : end;

        report(m, "daemon error: %.*s", (int)(line_end - line), line);
        line = newline ? newline + 1 : end;
    }
}

static void report_gap(machine *m)
{
    m->failed = true;
    assembler_finish(&m->reader.assembler);
    if (m->in_gap)
        return;
    m->in_gap = true;
    report_daemon_error(m);
    report(m, "lines may be missing here: the log was rotated or damaged");
}

static bool is_reading(const machine *m)
{
    return m->state == PROBING || m->state == CATCHING_UP || m->state == FOLLOWING;
}

static channel being_read(const machine *m)
{
    return m->state == FOLLOWING ? LIVE : SNAPSHOT;
}

/* Abandons every request. */
static void stop_in(machine *m, machine_state state)
{
    for (channel c = QUERY; c < CHANNELS; c++)
        m->host->cancel(m->context, c);
    m->asking = false;
    m->checking = false;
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
    if (is_reading(m))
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
    m->host->set_timer(m->context, m->news ? 0 : milliseconds);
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
    m->host->inspect(m->context, subject);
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
    return m->latest.podman && m->latest.tty && !m->libpod_refused;
}

static bool trusts_live(const machine *m)
{
    return !m->latest.podman || m->latest.auto_remove;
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

    m->answers[c] = (answer){.tail = tail, .opened = INT64_MAX};
    m->host->get_log(m->context, c, &request);
}

/* Only the daemon knows whether a timestamp inside a TTY's line is that of a record. */
static void ask_about_stamp(machine *m)
{
    const int64_t time = m->reader.record.time;

    if (time <= STAMP_PRECISION_NS || time > INT64_MAX - STAMP_PRECISION_NS) {
        reader_resolve(&m->reader, FROM_CONTAINER);
        return;
    }
    const log_request request = {.id = m->id,
                                 .tail = ALL_LINES,
                                 .since = time - STAMP_PRECISION_NS,
                                 .until = time + STAMP_PRECISION_NS};

    m->asking = true;
    m->echo_size = 0;
    m->host->get_log(m->context, QUERY, &request);
}

static bool has_position(const machine *m)
{
    return m->current->position.streak_count > 0;
}

static void start_reader(machine *m, machine_state state, bool all_new)
{
    m->state = state;

    const answer *a = &m->answers[being_read(m)];
    const read_plan plan = {.mode = m->latest.tty && !uses_libpod(m) ? UNMUX_RAW : UNMUX_FRAMED,
                            .ragged = m->latest.podman && state != FOLLOWING,
                            .tail = a->tail,
                            .untrusted = state == FOLLOWING && !trusts_live(m),
                            .from_start = a->tail == ALL_LINES || (all_new && state == FOLLOWING),
                            .position = state == PROBING ? NULL : &m->current->position,
                            .all_new = all_new,
                            .may_repeat = state == FOLLOWING && !m->latest.podman,
                            .run = m->latest.run,
                            .opened = a->opened,
                            .expected = m->search.last_record};

    reader_start(&m->reader, plan);
}

static int64_t usual_tail(const machine *m)
{
    return position_length(&m->current->position) + SPARE_RECORDS;
}

static int64_t tail_with_position(const machine *m)
{
    if (m->current->safe_tail > 0)
        return m->current->safe_tail;
    return has_position(m) && m->current->position.from_start ? ALL_LINES : usual_tail(m);
}

static void catch_up(machine *m)
{
    tail_search *s = &m->search;

    if (s->probe == NOT_PROBED) {
        get_log(m, SNAPSHOT, 1, 0);
        start_reader(m, PROBING, false);
        return;
    }
    if (s->tail == 0)
        s->tail = has_position(m) ? tail_with_position(m) : m->current->first_tail;

    const bool all_new = !has_position(m) && s->tail == m->current->first_tail;

    if (all_new)
        m->tail_was_cut = true; /* until its end has come */
    get_log(m, SNAPSHOT, s->tail, daemon_since(m));
    start_reader(m, CATCHING_UP, all_new);
}

static void follow(machine *m)
{
    m->search = (tail_search){0};
    m->waited = 0;
    m->lull_at = 0;
    m->silence = HEARD;
    start_reader(m, FOLLOWING, !has_position(m));
}

static uint64_t patience(const machine *m)
{
    return (uint64_t)PATIENCE_MS << (m->misses < MOST_DOUBLINGS ? m->misses : MOST_DOUBLINGS);
}

static void open_live(machine *m)
{
    const bool all_is_new = !has_position(m) && m->current->first_tail == ALL_LINES;

    if (all_is_new && trusts_live(m) && m->search.tail == 0 && m->misses == 0) {
        get_log(m, LIVE, ALL_LINES, daemon_since(m));
        follow(m);
        return;
    }
    /* After a miss, the tail that served the last snapshot is the better guess. */
    const int64_t tail = m->misses > 0 && m->good_tail > 0 ? m->good_tail : tail_with_position(m);

    get_log(m, LIVE, tail, daemon_since(m));
    m->state = OPENING;
    m->host->set_timer(m->context, patience(m)); /* podman 3 sends no head until it has a line */
}

/* ---- Which container is followed ---- */

static void report_missed_containers(machine *m)
{
    if (!history_take_missed(&m->history, m->current))
        return;
    report(m, "lines may be missing: another container ran under this name, and was not read");
    m->failed = true;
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
        m->host->set_timer(m->context, REMOVAL_MS);
    } else {
        leave_removed(m);
    }
}

static void on_run_read(machine *m)
{
    m->current->coverage = VERIFIED;
    m->misses = 0;
    m->search = (tail_search){0};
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
        next->first_tail = m->settings.tail;
    }
    if (m->current) /* it has lost the name, so its later runs are not wanted */
        m->current->start = NO_START;
    m->current = next;
    snprintf(m->id, sizeof m->id, "%s", i->id);
    m->libpod_refused = false;
    m->in_gap = false;
    m->tail_was_cut = false;
    m->misses = 0;
    m->good_tail = 0;
    m->reader.assembler.shown_early = 0;
    m->reader.assembler.restamps = i->podman || i->journald;
}

static void read_log(machine *m)
{
    /* podman treats the live answer of a paused or stopping container as that of a stopped one. */
    const bool can_follow = m->latest.running && (m->latest.steady || !m->latest.podman);

    m->live_is_open = false;
    if (m->reader.unstamped && has_position(m))
        give_up(m, "cannot resume: the daemon does not give its log timestamps");
    else if (can_follow)
        open_live(m);
    else
        catch_up(m);
}

static void on_inspected(machine *m, const inspection *i)
{
    const bool has_name = strcmp(i->name, m->settings.name) == 0;
    const bool is_first = !*m->id;

    /* The daemon takes a name that is not in use, such as `db`, for the start of an ID. */
    if (m->state == LOOKING_UP && !has_name) {
        on_name_unused(m);
        return;
    }
    instance *found = history_find(&m->history, i->id, m->current);

    if (found->removed) { /* it keeps its name until the removal is complete */
        on_name_unused(m);
        return;
    }
    m->has_name = has_name;
    if (found != m->current)
        switch_to(m, found, i);
    if (has_name)
        report_missed_containers(m);
    if (found->start == OLD_START)
        found->start = NO_START;

    const bool is_new_run = i->run != found->run;
    const bool is_wanted =
        m->settings.reattach || is_first || (!is_new_run && m->latest.running && i->run != 0);

    m->latest = *i;
    m->latest.running = i->running && is_wanted;
    found->run = i->run;
    found->finished = i->finished;
    m->search.probe = NOT_PROBED;
    if (m->latest.running || (is_new_run && is_wanted))
        found->coverage = UNREAD;
    if (i->run == NEVER_STARTED && !i->running) { /* all that it logs will be new */
        found->first_tail = ALL_LINES;
        found->coverage = VERIFIED;
    }
    if (found->coverage == VERIFIED)
        on_run_read(m);
    else
        read_log(m);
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
    const bool about_log = m->state != INSPECTING && m->state != LOOKING_UP && !m->checking;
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
        m->libpod_refused = true;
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
    const read_result *probe = &m->reader.result;
    instance *current = m->current;

    if (probe->records == 0) {
        m->search.probe = PROBE_EMPTY;
    } else {
        m->search.probe = probe->first_time < daemon_since(m) ? PROBE_TOO_OLD : PROBE_FOUND;
        m->search.last_record = position_last(&probe->reached).fingerprint;
    }
    if (!has_position(m) && current->first_tail == 0) { /* what is wanted starts here */
        if (probe->error_size > 0) {
            give_up(m, NULL);
            return;
        }
        current->position = probe->reached;
        current->first_tail = ALL_LINES;
    }
    catch_up(m);
}

static void on_caught_up(machine *m)
{
    const int64_t records = m->reader.result.records;
    const bool met_damage = m->search.too_long > 0 || m->current->safe_tail > 0;

    m->current->safe_tail = met_damage && records < usual_tail(m) ? records : 0;
    m->current->first_tail = ALL_LINES; /* if the log was empty, all that comes is new */
    m->good_tail = m->search.tail;
    m->tail_was_cut = false;
    m->search = (tail_search){0};
    if (!m->latest.running && m->settings.reattach && assembler_in_line(&m->reader.assembler)) {
        m->current->coverage = VERIFIED;
        wait_for(m, 0); /* the unfinished line may be of a run that has begun since */
    } else if (!m->latest.running) {
        on_run_read(m);
    } else if (m->live_is_open) {
        follow(m);
    } else {
        m->misses++;
        try_again(m);
    }
}

/* No tail holds both the position and the end of the log. This goes on from the nearest record
 * that was shown or, if none is left, from the earliest that can be read. */
static void recover(machine *m)
{
    const tail_search *s = &m->search;

    if (s->nearness != TRUNCATED) {
        report_gap(m);
        m->live_is_open = false; /* it may hold records that were shown, and are now forgotten */
    }
    m->current->position = s->nearest;
    m->current->first_tail = s->too_short;
    m->current->safe_tail = s->too_long > 0 ? s->too_short : 0;
    m->search = (tail_search){0};
    catch_up(m);
}

static void on_unreadable_end(machine *m)
{
    report_gap(m);
    m->search = (tail_search){0};
    if (m->latest.running)
        back_off(m);
    else
        on_run_read(m);
}

/* With no last record to look for, the records in an answer may be old ones from before damage. */
static bool may_hide_damage(const tail_search *s, const read_result *snapshot, bool reached_end)
{
    const bool has_strange_records = snapshot->records > 0 && s->nearness == UNRELATED;

    return s->probe != PROBE_FOUND && (!reached_end || s->too_long > 0 || has_strange_records);
}

/* Returns false if no other tail is worth trying. */
static bool choose_next_tail(machine *m, bool reached_end)
{
    tail_search *s = &m->search;

    if (reached_end)
        return search_longer(s, &m->reader.result);
    return s->probe != PROBE_EMPTY && search_shorter(s);
}

static void on_snapshot_end(machine *m)
{
    const read_result *snapshot = &m->reader.result;
    tail_search *s = &m->search;
    const bool reached_end = search_reached_end(s, snapshot);
    const bool is_doubtful = !reached_end || snapshot->records == 0;

    if (reached_end && snapshot->found) {
        on_caught_up(m);
    } else if (is_doubtful && !s->retried) { /* a rotation or a removal can spoil one answer */
        s->retried = true;
        wait_for(m, 0);
    } else if (choose_next_tail(m, reached_end)) {
        catch_up(m);
    } else if (may_hide_damage(s, snapshot, reached_end)) {
        on_unreadable_end(m);
    } else {
        recover(m);
    }
}

/* podman ends a live answer a moment after the container stops running, even in mid-log. */
static bool live_was_complete(const machine *m)
{
    const int64_t last_burst = m->reader.result.records - m->lull_at;

    return !m->latest.podman || last_burst <= SHORT_BURST;
}

static void on_live_end(machine *m)
{
    const read_result *live = &m->reader.result;

    m->misses = live->found && live->records > 0 ? 0 : m->misses + 1;
    if (live->found && live->error_size == 0 && live_was_complete(m))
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

static void on_stamp_answered(machine *m, answer_end end)
{
    const record *r = &m->reader.record;
    const bool echoed =
        m->echo_size >= r->stamp_size && memcmp(m->echo, r->data, r->stamp_size) == 0;

    m->asking = false;

    /* If the container has gone, nobody can tell. Taking it for text is safe, if that is shown. */
    const bool may_be_text =
        means_absent(end.status) && !assembler_hides(&m->reader.assembler, r->stream);

    if (end.fault && !echoed && !may_be_text) {
        m->current->coverage = UNREAD;
        on_failure(m, end);
    } else {
        reader_resolve(&m->reader, echoed ? FROM_DAEMON : FROM_CONTAINER);
    }
}

/* ---- Reading, and silences ---- */

static void await_bytes(machine *m)
{
    if (m->state != FOLLOWING || m->silence != HEARD)
        return;
    m->silence = m->reader.result.found ? SILENT : TICKING;
    m->host->set_timer(m->context, m->reader.result.found ? LULL_MS : TICK_MS);
}

static read_status read_answer(machine *m, unmux_budget *budget)
{
    const answer *a = &m->answers[being_read(m)];
    const read_result *result = &m->reader.result;
    const int64_t shown_before = result->shown;
    const read_status status = reader_read(&m->reader, budget, a->ended && !a->end.fault);

    if (result->shown > shown_before) {
        note_progress(m);
        search_forget_misses(&m->search);
        m->in_gap = false;
        m->current->coverage = UNREAD;
    }
    if (result->miscounted && m->tail_was_cut && status != READ_YIELDED) {
        m->tail_was_cut = false;
        report_gap(m);
    }
    return status;
}

bool machine_serve(machine *m, unmux_budget *budget)
{
    while (is_reading(m) && !m->asking && !m->checking) {
        const answer *a = &m->answers[being_read(m)];

        switch (read_answer(m, budget)) {
        case READ_YIELDED:
            return true;
        case READ_UNSURE:
            ask_about_stamp(m);
            break;
        case READ_UNTRUSTED: /* it is kept until there proves to be a log to read instead */
            m->checking = true;
            m->misses = 0;
            m->host->inspect(m->context, m->id);
            break;
        case READ_REPEATED: /* a snapshot will tell */
            wait_for(m, 0);
            break;
        case READ_GAP:
            report_gap(m);
            break;
        case READ_MALFORMED:
            fail_on_framing(m, true);
            break;
        case READ_ALL:
            if (!a->ended) {
                await_bytes(m);
                return false;
            }
            on_log_end(m, a->end);
        }
    }
    return false;
}

/* Does all that shows no line, so that the next request need not wait for a slow output. */
static void hurry(machine *m)
{
    unmux_budget no_lines = {.bytes = sizeof m->reader.inbox, .frames = 0};

    machine_serve(m, &no_lines);
}

static void on_live_timeout(machine *m)
{
    if (m->silence == TICKING) {
        m->silence = HEARD;
        if (reader_is_empty(&m->reader))
            reader_search_unfinished(&m->reader);
        if (!m->reader.result.found && reader_is_empty(&m->reader))
            m->waited += TICK_MS;
        if (m->waited >= patience(m)) {
            m->misses++;
            try_again(m);
        }
    } else if (m->silence == SILENT) {
        m->silence = LULLED;
        m->lull_at = m->reader.result.records;
        reader_note_pause(&m->reader);
        m->host->set_timer(m->context, SILENCE_MS - LULL_MS);
    } else if (m->silence == LULLED) {
        m->misses = 0;
        note_progress(m);
        reader_salvage(&m->reader);
        assembler_flush(&m->reader.assembler);
        if (instance_has_later_run(m->current)) /* this answer may be of either run */
            wait_for(m, 0);
    }
}

/* ---- The inputs ---- */

void machine_start(machine *m)
{
    m->reader.assembler.show = m->host->show;
    m->reader.assembler.context = m->context;
    m->reader.assembler.since = m->settings.since - daemon_since(m);
    if (!m->settings.name[strspn(m->settings.name, ".")]) /* in a URL, it would lead elsewhere */
        give_up(m, "that is not a container's name");
    else if (m->settings.reattach) /* until there is a subscription, a start could go unseen */
        m->state = WAITING;
    else
        inspect(m);
}

void machine_inspected(machine *m, const inspection *i)
{
    if (m->checking)
        stop_in(m, INSPECTING);
    on_inspected(m, i);
}

void machine_opened(machine *m, channel c, int64_t date)
{
    m->answers[c].opened = date;
    if (is_reading(m) && c == being_read(m)) {
        m->reader.plan.opened = date;
    } else if (m->state == OPENING && c == LIVE) {
        m->live_is_open = true;
        m->host->set_timer(m->context, m->latest.podman ? SEEK_MS : 0);
    }
}

static bool takes_bytes(const machine *m, channel c)
{
    return is_reading(m) && c == being_read(m);
}

bool machine_wants(const machine *m, channel c)
{
    return takes_bytes(m, c) && reader_is_empty(&m->reader);
}

bool machine_feed(machine *m, channel c, unmux_input bytes)
{
    if (c == QUERY) {
        const size_t room = sizeof m->echo - m->echo_size;
        const size_t size = bytes.size < room ? bytes.size : room;

        memcpy(m->echo + m->echo_size, bytes.data, size);
        m->echo_size += size;
        return true;
    }
    if (!takes_bytes(m, c) || !reader_feed(&m->reader, bytes))
        return false;
    if (m->silence != TICKING)
        m->silence = HEARD;
    return true;
}

void machine_ended(machine *m, channel c, answer_end end)
{
    m->answers[c].ended = true;
    m->answers[c].end = end;
    if (c == QUERY && m->asking) {
        on_stamp_answered(m, end);
    } else if (c == QUERY && m->checking && means_absent(end.status)) {
        m->checking = false;
        m->reader.plan.untrusted = false;
        m->silence = HEARD;
    } else if (c == QUERY || (m->state == OPENING && !m->live_is_open)) {
        on_failure(m, end);
    }
    hurry(m);
}

void machine_timeout(machine *m)
{
    if (m->state == WAITING)
        inspect(m);
    else if (m->state == REMOVING)
        leave_removed(m);
    else if (m->state == OPENING)
        catch_up(m);
    else if (m->state == FOLLOWING && !m->checking)
        on_live_timeout(m);
    hurry(m);
}

static void note_news(machine *m)
{
    const bool is_destroyed = m->current && m->current->destroyed;

    m->news = true;
    if (m->state == WAITING || (m->state == REMOVING && is_destroyed))
        m->host->set_timer(m->context, 0);
    else if (m->state == FOLLOWING && m->silence == LULLED)
        m->host->set_timer(m->context, SILENCE_MS);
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
    if (e->action != CHANGED) {
        instance *subject = history_find(&m->history, e->id, m->current);

        subject->had_name = subject->had_name || has_name;
        if (e->action == STARTED)
            instance_note_start(subject, e->time);
        else if (e->action == DIED)
            subject->died = e->time;
        else
            subject->destroyed = true;
    }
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
