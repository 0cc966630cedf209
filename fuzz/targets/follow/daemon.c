#include "daemon.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum {
    BILLION = 1000000000,
    TICK_NS = 1000000,
    MOST_STAMPS_IN_TEXT = 8
};

static int64_t tick(model_daemon *d)
{
    return d->clock += TICK_NS;
}

static void announce(model_daemon *d, const model_container *c, event_action action)
{
    const event e = {action, c->id, c->named ? MODEL_NAME : "other", tick(d)};

    d->events[d->event_count++] = (model_event){e, (int)(c - d->containers), c->runs};
}

static bool has_room(const model_daemon *d)
{
    return d->event_count < MOST_EVENTS - 4 * MOST_CONTAINERS;
}

model_container *daemon_create(model_daemon *d)
{
    if (d->count == MOST_CONTAINERS || daemon_find(d, MODEL_NAME))
        return NULL;
    model_container *c = &d->containers[d->count];

    memset(c, 0, offsetof(model_container, log));
    snprintf(c->id, sizeof c->id, "id%c", 'a' + d->count++);
    c->named = true;
    c->started = NEVER_STARTED;
    c->open_line[0] = -1;
    c->open_line[1] = -1;
    announce(d, c, CHANGED);
    return c;
}

void daemon_start(model_daemon *d, model_container *c)
{
    if (c->running || c->removed || !has_room(d))
        return;
    c->running = true;
    c->started = tick(d);
    c->runs++;
    if (c->named)
        c->named_runs = c->runs;
    announce(d, c, STARTED);
}

void daemon_stop(model_daemon *d, model_container *c)
{
    if (!c->running)
        return;
    c->running = false;
    c->finished = tick(d);
    c->open_line[0] = -1;
    c->open_line[1] = -1;
    announce(d, c, DIED);
}

void daemon_remove(model_daemon *d, model_container *c)
{
    if (c->removed)
        return;
    daemon_stop(d, c);
    c->removed = true;
    announce(d, c, DESTROYED);
}

void daemon_rename(model_daemon *d, model_container *c)
{
    if (c->removed || !c->named)
        return;
    c->named = false;
    announce(d, c, CHANGED);
}

static bool lacks_newline(const model_record *r)
{
    return r->kind == PART || r->kind == LONG_PART;
}

/* `since` can leave out later records if they were stamped after the clock was set back. */
static bool may_end_in_line(const model_container *c)
{
    int64_t latest = 0;

    for (int i = c->size - 1; i >= 0; i--) {
        const model_record *r = &c->log[i];

        if (r->time > latest && lacks_newline(r))
            return true;
        latest = r->time > latest ? r->time : latest;
    }
    return false;
}

static bool can_log(const model_daemon *d, const model_container *c, text_kind kind)
{
    if (c->removed || c->size == MOST_RECORDS || c->running == (kind == DAMAGE))
        return false;
    if (kind == TWIN) {
        const model_record *last = c->size > c->oldest ? &c->log[c->size - 1] : NULL;

        return last && last->kind <= TWIN && !last->continues && last->run == c->runs;
    }
    if (kind == WITH_STAMP)
        return d->stamps_in_text < MOST_STAMPS_IN_TEXT;
    if (kind == DAMAGE) /* on a TTY, its error would become part of an unfinished line */
        return !d->podman && c->size > 0 && !(d->tty && may_end_in_line(c));
    return true;
}

void daemon_log(model_daemon *d, model_container *c, text_kind kind, unmux_stream stream)
{
    if (!can_log(d, c, kind))
        return;
    model_record *r = &c->log[c->size++];

    if (kind == TWIN) {
        *r = r[-1];
        r->kind = TWIN;
        return;
    }
    stream = d->tty ? UNMUX_STDOUT : stream;

    int *open_line = &c->open_line[stream == UNMUX_STDERR];

    *r = (model_record){kind, c->size - 1, c->runs, stream, tick(d), *open_line >= 0};
    if (r->continues && !d->podman)
        r->time = c->log[*open_line].time;
    *open_line = lacks_newline(r) ? r->number : -1;
    if (kind == WITH_STAMP)
        d->stamps_in_text++;
    if (kind == PART && !d->podman)
        daemon_stop(d, c);
}

void daemon_rotate(model_container *c, int kept)
{
    int oldest = c->size - kept;

    while (oldest > c->oldest && oldest < c->size && c->log[oldest].kind == TWIN)
        oldest--;
    if (oldest > c->oldest)
        c->oldest = oldest;
}

model_container *daemon_find(model_daemon *d, const char *id_or_name)
{
    const bool is_name = strcmp(id_or_name, MODEL_NAME) == 0;

    for (model_container *c = d->containers; c < d->containers + d->count; c++)
        if (!c->removed && (is_name ? c->named : strcmp(c->id, id_or_name) == 0))
            return c;
    return NULL;
}

inspection daemon_inspect(const model_daemon *d, const model_container *c)
{
    return (inspection){.id = c->id,
                        .name = c->named ? MODEL_NAME : "other",
                        .run = c->started,
                        .finished = c->running ? 0 : c->finished,
                        .running = c->running,
                        .steady = c->running,
                        .tty = d->tty,
                        .podman = d->podman};
}

const model_record *daemon_record_before(const model_container *c, int index)
{
    for (int i = index - 1; i >= 0; i--)
        if (c->log[i].stream == c->log[index].stream && c->log[i].kind != DAMAGE)
            return &c->log[i];
    return NULL;
}

/* The model's times all fall on one day. */
static int write_stamp(char *text, int64_t time)
{
    const int seconds = (int)(time / BILLION % 86400);

    return sprintf(text, "1970-01-02T%02d:%02d:%02d.%09dZ ", seconds / 3600, seconds / 60 % 60,
                   seconds % 60, (int)(time % BILLION));
}

size_t daemon_text(const model_daemon *d, const model_container *c, int index, char *text)
{
    const model_record *r = &c->log[index];
    char *end = text + sprintf(text, "<%d.%d>", (int)(c - d->containers), r->number);

    if (r->kind == LONG_PART) {
        memset(end, 'x', (size_t)(text + FRAGMENT - end));
        return FRAGMENT;
    }
    if (r->kind == WITH_STAMP)
        end += write_stamp(end, r->time + (index % 2 ? TICK_NS / 2 : -TICK_NS / 2));
    if (r->kind != PART)
        *end++ = '\n';
    return (size_t)(end - text);
}

void daemon_open_log(const model_container *c, model_answer *a)
{
    const int64_t kept = c->size - c->oldest;

    a->container = c;
    a->run = a->request.follow && c->running ? c->runs : 0;
    a->next = a->request.tail < kept ? c->size - (int)a->request.tail : c->oldest;
    a->tail_end = c->size;
    a->dropped = 0;
    a->sent = 0;
    a->limit = INT_MAX;
    a->matched = false;
    a->in_window = false;
    a->finished = false;
    a->unsent.size = 0;
}

static void send(const model_daemon *d, model_answer *a, unmux_stream stream, size_t size)
{
    const size_t header = d->tty && !a->request.libpod ? 0 : UNMUX_HEADER_SIZE;

    unmux_encode_header(a->wire, stream, (uint32_t)size);
    a->unsent = (unmux_input){a->wire + UNMUX_HEADER_SIZE - header, header + size};
}

static bool is_requested(const model_daemon *d, model_answer *a, const model_record *r)
{
    if (r->time < a->request.since && !(d->since_seeks && a->matched))
        return false;
    a->matched = true;
    return a->request.until == 0 || r->time <= a->request.until;
}

static bool is_left_out(const model_answer *a)
{
    const bool just_after_tail = a->next >= a->tail_end && a->next < a->tail_end + a->dropped;

    return just_after_tail || (a->sent >= a->limit && a->next % 5 != 0);
}

bool daemon_continue_log(const model_daemon *d, model_answer *a)
{
    const model_container *c = a->container;
    char *payload = (char *)a->wire + UNMUX_HEADER_SIZE;

    for (; a->next < c->size && (a->sent < a->limit || d->podman); a->next++) {
        const model_record *r = &c->log[a->next];

        if (a->next >= a->tail_end && (r->run != a->run || r->kind == DAMAGE))
            break;
        if (r->kind == DAMAGE) {
            if (!d->hides_errors)
                send(d, a, UNMUX_DAEMON_ERROR,
                     (size_t)sprintf(payload, "Error grabbing logs: ?\n"));
            a->finished = true;
            return true;
        }
        if (is_left_out(a) || !is_requested(d, a, r))
            continue;
        const int stamp_size = a->request.unstamped ? 0 : write_stamp(payload, r->time);

        send(d, a, r->stream,
             (size_t)stamp_size + daemon_text(d, c, a->next, payload + stamp_size));
        a->next++;
        a->sent++;
        a->in_window |= r->time >= a->request.since;
        return true;
    }
    a->finished = !c->running || c->runs != a->run;
    return a->finished;
}
