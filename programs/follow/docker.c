#include "docker.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "memory.h"
#include "since.h"
#include "unmux_time.h"

enum {
    MOST_LOG_ERRORS = 7 /* which take 5 s of tries */
};

static void get(container *c, outcome step, const char *subject, const char *resource)
{
    char *escaped = needed(curl_easy_escape(NULL, subject, 0));
    char *path = formatted("containers/%s/%s", escaped, resource);

    c->outcome = step;
    request_start(&c->request, path, step == FOLLOWING);
    free(path);
    curl_free(escaped);
}

static void conclude(container *c, outcome result, char *fault)
{
    free(c->fault);
    c->fault = fault;
    c->outcome = result;
    if (!is_interrupted(c))
        unmux_feed_end(&c->connection, result == COMPLETE);
    c->wake(c);
}

static void go_astray(container *c)
{
    if (place_search_on(&c->place))
        conclude(c, ASTRAY, NULL);
    else
        conclude(c, PLACE_LOST,
                 formatted("lines may be missing here: the log was rotated or damaged"));
}

static bool on_log(void *context, unmux_input bytes)
{
    container *c = context;

    if (c->outcome != FOLLOWING)
        return false;
    c->presence = PRESENT;
    c->unread = false;
    c->log_errors = 0;
    if (c->resuming)
        c->resumed_at = wall_clock();
    c->resuming = false;
    /* What is skipped comes first, while the buffer is empty, so it is never offered twice. */
    place_skip(&c->place, &bytes);
    if (c->place.search >= TOO_SHORT) {
        go_astray(c);
        return true;
    }
    if (!unmux_feed(&c->connection, bytes.data, bytes.size))
        return false;
    if (c->options->reattach && place_advance(&c->place, bytes))
        c->backoff = 0;
    c->wake(c);
    return true;
}

static void get_log(container *c)
{
    const log_range range = place_resume(&c->place, c->connection.decoder.mode);
    char tail[32] = "", since[40] = "", resource[128];

    if (range.tail != ALL_LINES)
        snprintf(tail, sizeof tail, "&tail=%" PRId64, range.tail);
    if (range.since > 0)
        snprintf(since, sizeof since, "&since=%" PRId64 ".%09" PRId64, range.since / SECOND,
                 range.since % SECOND);
    snprintf(resource, sizeof resource, "logs?stdout=1&stderr=1&follow=1%s%s%s",
             c->connection.lines.timestamps ? "&timestamps=1" : "", tail, since);
    c->shown_run = 0;
    c->resuming = c->place.settled || place_is_marked(&c->place);
    get(c, FOLLOWING, c->id, resource);
}

static bool has_the_name(const container *c, json_t *reply)
{
    const char *name = "";

    json_unpack(reply, "{s:s}", "Name", &name);
    return strcmp(bare_name(name), bare_name(c->name)) == 0;
}

/* The daemon takes an unused name, such as `db`, for the start of an ID. 400 means of several. */
static bool is_name_unused(const container *c, json_t *reply)
{
    const long status = c->request.status;

    return status == 404 || status == 400 || (status == 200 && reply && !has_the_name(c, reply));
}

/* A container that has only been renamed is still followed. */
static void on_name_unused(container *c)
{
    if (c->presence == PRESENT)
        conclude(c, COMPLETE, NULL);
    else
        conclude(c, ABSENT, formatted("no container has that name"));
}

static void read_identity(container *c, json_t *reply)
{
    const char *id = bare_name(c->name);

    json_unpack(reply, "{s:s}", "Id", &id);
    if (!c->id) {
        c->by_name = has_the_name(c, reply);
    } else if (strcmp(id, c->id) != 0) { /* a successor, all of whose log is new */
        c->place = (place){.wanted = {ALL_LINES, c->options->range.since}};
        c->resumed_at = c->run = c->shown_run = 0;
        c->presence = PRESENT;
        c->succeeded = false;
    }
    free(c->id);
    c->id = needed(strdup(id));
}

static void read_state(container *c, json_t *reply)
{
    const char *started = "";
    int running = true, restarting = false;
    int64_t run = NEVER; /* for that, the daemon gives the year 1 */

    json_unpack(reply, "{s:{s:s,s:b,s?b}}", "State", "StartedAt", &started, "Running", &running,
                "Restarting", &restarting);
    unmux_parse_time((const uint8_t *)started, strlen(started), &run);
    c->unread |= c->run <= NEVER && run != NEVER;
    c->run = run;
    c->stopped = !running || restarting;
    if (c->options->reattach && c->stopped && run == NEVER) { /* all that it logs will be new */
        c->shown_run = NEVER;
        c->place.wanted.tail = ALL_LINES;
    }
}

static void on_inspected(container *c, json_t *reply)
{
    const char *driver = "";
    int tty;

    if (json_unpack(reply, "{s:{s:b}}", "Config", "Tty", &tty) != 0) {
        conclude(c, REFUSED, formatted("the daemon did not say whether it has a TTY"));
        return;
    }
    json_unpack(reply, "{s:{s:{s:s}}}", "HostConfig", "LogConfig", "Type", &driver);
    c->connection.decoder.mode = tty ? UNMUX_RAW : UNMUX_FRAMED;
    /* These two stamp each fragment of a line anew. */
    c->connection.lines.split_stamps = strcmp(driver, "journald") != 0 && !c->request.podman;
    read_identity(c, reply);
    read_state(c, reply);
    if (!c->stopped || c->run != c->shown_run)
        get_log(c);
    else if (c->by_name && !has_the_name(c, reply))
        get(c, SEEKING, bare_name(c->name), "json");
    else
        conclude(c, COMPLETE, NULL);
}

/* A proxy gives a 5xx while the daemon restarts. But for a log that cannot be read, dockerd gives
 * 501, and podman 500 however often it is asked. */
static outcome refusal(container *c, long status)
{
    if (status == 404 || status == 409)
        return ABSENT;
    if (status == 500 && c->outcome == FOLLOWING)
        return ++c->log_errors < MOST_LOG_ERRORS ? LOST : REFUSED;
    return status >= 500 && status != 501 ? LOST : REFUSED;
}

static void on_refused(container *c, json_t *reply)
{
    const long status = c->request.status;
    const char *message = c->request.reply; /* a proxy may send plain text */

    json_unpack(reply, "{s:s}", "message", &message);
    size_t size = strnlen(message, LONGEST_MESSAGE);
    while (size > 0 && strchr("\r\n", message[size - 1]))
        size--;
    conclude(c, refusal(c, status),
             size > 0 ? formatted("%.*s (HTTP %ld)", (int)size, message, status)
                      : formatted("no reason given (HTTP %ld)", status));
}

static void on_log_ended(container *c)
{
    const unmux_error cut = unmux_finish(&c->place.scanner.decoder);

    if (cut >= UNMUX_CUT_HEADER) /* a proxy has hidden that the daemon was lost */
        conclude(c, LOST, formatted("%s", unmux_strerror(cut)));
    else if (c->place.search == SKIPPING)
        go_astray(c);
    else
        conclude(c, COMPLETE, NULL);
}

static void on_done(void *context)
{
    container *c = context;
    const request *r = &c->request;

    if (c->outcome >= COMPLETE)
        return;
    /* Limits can be 2^64 - 1, which is beyond Jansson's integers. */
    json_t *reply =
        json_loadb(r->reply, r->reply_size, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);

    if (c->outcome == SEEKING && is_name_unused(c, reply))
        on_name_unused(c);
    else if (r->status && r->status != 200)
        on_refused(c, reply);
    else if (r->fault) /* a daemon can die between two frames, and then only HTTP shows it */
        conclude(c, LOST, formatted("%s", r->fault));
    else if (c->outcome != FOLLOWING)
        on_inspected(c, reply);
    else
        on_log_ended(c);
    json_decref(reply);
}

void docker_open(container *c)
{
    c->request = (request){
        .daemon = &c->options->daemon, .owner = c, .on_done = on_done, .on_stream = on_log};
    request_open(&c->request);
}

void docker_follow(container *c)
{
    /* A name can pass to another container, so the one that had it is read to its end first. */
    const bool awaited = c->presence == AWAITED;
    const char *subject = c->id && !awaited ? c->id : bare_name(c->name);

    if (subject[strspn(subject, ".")])
        get(c, awaited ? SEEKING : INSPECTING, subject, "json");
    else /* in a URL, it would lead somewhere else */
        conclude(c, REFUSED, formatted("that is not a container's name"));
}
