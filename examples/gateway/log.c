#include "log.h"

#include <event2/buffer.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

#include "../common/checked.h"
#include "../common/transfer.h"
#include "../common/turns.h"
#include "audience.h"
#include "unmux_pump.h"

enum {
    MAX_BACKLOG = 65536,
    MAX_INSPECTION = 1 << 20,
    LONGEST_LINE = 65536 /* a longer one is sent in parts */
};

struct log {
    const char *name;
    long tail;
    struct audience *audience;

    struct transfer transfer; /* first the container's inspection, and then its log */
    struct evbuffer *backlog; /* what the transfer has brought; empty, it holds no memory */
    bool ended;               /* the log's transfer is over, though a backlog may be left */
    const char *fault;        /* why it failed, if it did */

    unmux_connection connection;
    unmux_node node;
    uint8_t out[LONGEST_LINE];
    uint8_t err[LONGEST_LINE];
};

/* ---- Stopping ---- */

static void stop(struct log *log)
{
    transfer_stop(&log->transfer);
    turns_remove(&log->node);
    evbuffer_drain(log->backlog, evbuffer_get_length(log->backlog));
}

static void fail(struct log *log, const char *cause)
{
    warnx("%s: %s", log->name, cause);
    audience_dismiss(log->audience, "failure", cause);
    stop(log);
}

static void close_log(struct log *log, unmux_action reason)
{
    char cause[sizeof log->transfer.request.fault + 32];

    if (reason == UNMUX_CLOSE_CLEAN) {
        audience_dismiss(log->audience, "end", "");
        stop(log);
        return;
    }
    snprintf(cause, sizeof cause, "%s, at byte %" PRIu64,
             log->fault ? log->fault : unmux_action_text(reason), log->connection.decoder.offset);
    fail(log, cause);
}

/* ---- Decoding, in turns ---- */

/* Lends the pump the backlog's first run of contiguous bytes. The loan ends before this returns,
 * since an evbuffer may move its bytes when more are added. */
static unmux_action pump_first_run(struct log *log, unmux_budget *budget)
{
    const size_t size = evbuffer_get_contiguous_space(log->backlog);
    const uint8_t *data = evbuffer_pullup(log->backlog, (ev_ssize_t)size); /* copies nothing */

    if (log->ended && evbuffer_get_length(log->backlog) == 0)
        unmux_feed_end(&log->connection, !log->fault);
    log->connection.input = (unmux_input){data, size};

    const unmux_action action = unmux_pump(&log->connection, budget);

    evbuffer_drain(log->backlog, size - log->connection.input.size);
    log->connection.input = (unmux_input){NULL, 0};
    return action;
}

unmux_status log_serve(void *context, unmux_budget *budget)
{
    struct log *log = context;
    unmux_action action;

    do {
        action = pump_first_run(log, budget);
    } while (action == UNMUX_WAIT_FOR_INPUT &&
             (evbuffer_get_length(log->backlog) > 0 || log->ended));

    switch (action) {
    case UNMUX_CALL_AGAIN:
        return UNMUX_YIELDED;
    case UNMUX_WAIT_FOR_SINK:
        return UNMUX_BLOCKED; /* until on_room() */
    case UNMUX_WAIT_FOR_INPUT:
        transfer_resume(&log->transfer);
        return UNMUX_NEED_INPUT;
    default:
        close_log(log, action);
        return UNMUX_NEED_INPUT;
    }
}

/* ---- The request for the log ---- */

static void keep(struct log *log, const char *data, size_t size)
{
    if (evbuffer_add(log->backlog, data, size) != 0)
        errx(EXIT_FAILURE, "out of memory");
}

static bool on_log_bytes(void *context, const char *data, size_t size)
{
    struct log *log = context;
    const size_t waiting = evbuffer_get_length(log->backlog);

    if (waiting >= MAX_BACKLOG)
        return false;
    if (waiting == 0) /* otherwise it is queued already, or waits for a client */
        turns_wake(&log->node);
    keep(log, data, size);
    return true;
}

static void on_log_end(void *context, const char *fault)
{
    struct log *log = context;

    log->ended = true;
    log->fault = fault;
    turns_wake(&log->node);
}

static void follow(struct log *log, bool has_tty, bool is_running)
{
    char action[80];

    /* podman cuts the log of a stopped container short if it is asked to follow it. */
    snprintf(action, sizeof action, "logs?stdout=1&stderr=1&follow=%d&tail=%ld", is_running,
             log->tail);

    char *url = request_url("containers", log->name, action);

    log->ended = false;
    log->fault = NULL;
    log->connection = (unmux_connection){
        .line_sink = audience_publish,
        .context = log->audience,
        .decoder.mode = has_tty ? UNMUX_RAW : UNMUX_FRAMED,
        .lines.out = {.data = log->out, .capacity = sizeof log->out},
        .lines.err = {.data = log->err, .capacity = sizeof log->err},
    };
    log->transfer.request.on_body = on_log_bytes;
    log->transfer.on_end = on_log_end;
    transfer_start(&log->transfer, url);
    curl_free(url);
}

/* ---- The inspection, which says whether the log has frames ---- */

static bool on_inspection_bytes(void *context, const char *data, size_t size)
{
    struct log *log = context;

    if (evbuffer_get_length(log->backlog) <= MAX_INSPECTION)
        keep(log, data, size);
    return true;
}

static void on_inspection_end(void *context, const char *fault)
{
    struct log *log = context;
    const size_t size = evbuffer_get_length(log->backlog);
    int has_tty;
    int is_running;

    if (!fault && size > MAX_INSPECTION)
        fault = "the container's inspection is over 1 MiB";
    if (fault) {
        fail(log, fault);
        return;
    }

    json_t *answer = json_loadb((char *)evbuffer_pullup(log->backlog, -1), size, 0, NULL);
    const bool understood = json_unpack(answer, "{s:{s:b}, s:{s:b}}", "Config", "Tty", &has_tty,
                                        "State", "Running", &is_running) == 0;

    json_decref(answer);
    evbuffer_drain(log->backlog, size);
    if (understood)
        follow(log, has_tty, is_running);
    else
        fail(log, "the container's inspection lacks Config.Tty or State.Running");
}

static void inspect(struct log *log)
{
    char *url = request_url("containers", log->name, "json");

    log->transfer.request.on_body = on_inspection_bytes;
    log->transfer.on_end = on_inspection_end;
    transfer_start(&log->transfer, url);
    curl_free(url);
}

/* ---- Clients ---- */

static void on_room(void *context)
{
    struct log *log = context;

    turns_wake(&log->node);
}

static void on_empty(void *context)
{
    stop(context);
}

void log_subscribe(struct evhttp_request *request, void *context)
{
    struct log *log = context;

    if (audience_is_empty(log->audience))
        inspect(log);
    audience_join(log->audience, request);
}

struct log *log_new(struct event_base *base, const char *name, long tail)
{
    struct log *log = checked(calloc(1, sizeof *log));

    log->name = name;
    log->tail = tail;
    log->audience = audience_new(base, name, on_room, on_empty, log);
    log->transfer.request.context = log;
    log->backlog = checked(evbuffer_new());
    log->node.context = log;
    return log;
}
