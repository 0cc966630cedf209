#include "docker.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "memory.h"
#include "since.h"
#include "unmux_time.h"

static void get(container *c, outcome step, const char *endpoint)
{
    char *url = formatted("http://localhost/containers/%s/%s", c->id, endpoint);

    c->outcome = step;
    request_start(&c->request, url, step == FOLLOWING);
    free(url);
}

static void fail(container *c, outcome result, char *fault)
{
    free(c->fault);
    c->fault = fault;
    c->outcome = result;
}

static void set_id(container *c, const char *name)
{
    curl_free(c->id);
    c->id = needed(curl_easy_escape(NULL, name, 0));
}

static void get_log(container *c)
{
    const log_range range = c->options->reattach ? place_resume(&c->place) : c->options->range;
    char tail[32] = "", since[40] = "", endpoint[128];

    if (range.tail != ALL_LINES)
        snprintf(tail, sizeof tail, "&tail=%" PRId64, range.tail);
    if (range.since > 0)
        snprintf(since, sizeof since, "&since=%" PRId64 ".%09" PRId64, range.since / SECOND,
                 range.since % SECOND);
    snprintf(endpoint, sizeof endpoint, "logs?stdout=1&stderr=1&follow=1%s%s%s",
             c->connection.lines.timestamps ? "&timestamps=1" : "", tail, since);
    get(c, FOLLOWING, endpoint);
}

static void read_state(container *c, json_t *reply)
{
    const char *started = "";
    int running = true, restarting = false;

    json_unpack(reply, "{s:{s:s,s:b,s?b}}", "State", "StartedAt", &started, "Running", &running,
                "Restarting", &restarting);
    if (!unmux_parse_time((const uint8_t *)started, strlen(started), &c->run))
        c->run = 1; /* it has never run, and the daemon gives the year 1 */
    c->first_run = c->first_run ? c->first_run : c->run;
    c->stopped = !running || restarting;
}

static void on_inspected(container *c, json_t *reply)
{
    const char *id;
    int tty;

    if (json_unpack(reply, "{s:{s:b}}", "Config", "Tty", &tty) != 0) {
        fail(c, REFUSED, formatted("the daemon did not say whether it has a TTY"));
        return;
    }
    if (json_unpack(reply, "{s:s}", "Id", &id) == 0)
        set_id(c, id); /* a name can pass to another container */
    c->connection.decoder.mode = tty ? UNMUX_RAW : UNMUX_FRAMED;
    read_state(c, reply);
    if (c->stopped && c->run == c->shown_run)
        c->outcome = COMPLETE;
    else
        get_log(c);
}

/* A proxy before the daemon may send plain text, and gives a 5xx while the daemon restarts. 501 is
 * the daemon's own, for a log driver that cannot be read. */
static void on_refused(container *c, json_t *reply)
{
    const long status = c->request.status;
    const outcome result = status == 404 || status == 409   ? ABSENT
                           : status >= 500 && status != 501 ? LOST
                                                            : REFUSED;
    const char *message = c->request.reply;

    json_unpack(reply, "{s:s}", "message", &message);
    size_t size = strnlen(message, LONGEST_MESSAGE);
    while (size > 0 && strchr("\r\n", message[size - 1]))
        size--;
    fail(c, result,
         size > 0 ? formatted("%.*s (HTTP %ld)", (int)size, message, status)
                  : formatted("no reason given (HTTP %ld)", status));
}

static void on_done(void *context)
{
    container *c = context;
    const request *r = &c->request;
    json_t *reply = json_loadb(r->reply, r->reply_size, JSON_ALLOW_NUL, NULL);

    if (r->status && r->status != 200)
        on_refused(c, reply);
    else if (r->fault) /* a daemon can die between two frames, and then only HTTP shows it */
        fail(c, LOST, formatted("%s", r->fault));
    else if (c->outcome == INSPECTING)
        on_inspected(c, reply);
    else
        c->outcome = COMPLETE;
    json_decref(reply);
    if (c->outcome >= COMPLETE)
        r->on_stream(c);
}

void docker_open(container *c, void (*wake)(void *context))
{
    c->request.socket_path = c->options->socket_path;
    c->request.owner = c;
    c->request.on_stream = wake;
    c->request.on_done = on_done;
    request_open(&c->request);
    set_id(c, c->name + (c->name[0] == '/')); /* as `docker inspect` prints names */
}

void docker_follow(container *c)
{
    c->drained = false;
    if (c->id[strspn(c->id, ".")]) {
        get(c, INSPECTING, "json");
        return;
    }
    /* In a URL, such a name would lead somewhere else. */
    fail(c, REFUSED, formatted("that is not a container's name"));
    c->request.on_stream(c);
}

ptrdiff_t docker_read(void *context, uint8_t *buffer, size_t size)
{
    container *c = context;

    size = request_read(&c->request, buffer, size);
    if (size > 0)
        return (ptrdiff_t)size;
    if (c->outcome < COMPLETE)
        return UNMUX_WOULD_BLOCK;
    c->drained = true;
    return c->outcome == COMPLETE ? 0 : -1;
}
