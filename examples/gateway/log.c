#include "log.h"

#include <event2/buffer.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

#include "../common/checked.h"
#include "../common/transfer.h"
#include "../common/turns.h"
#include "audience.h"
#include "summary.h"
#include "unmux_pump.h"

#define STORED_LOG "logs?stdout=1&stderr=1"
#define LIVE_LOG STORED_LOG "&follow=1"

enum {
    HTTP_CONFLICT = 409,
    MAX_BACKLOG = 65536,
    LONGEST_LINE = 65536 /* a longer one is sent in parts */
};

struct log {
    struct audience audience;
    char id[65];              /* the name may pass to another container */
    struct transfer transfer; /* the inspection, then the log, and then a live log's check */
    struct evbuffer *backlog; /* what the transfer has brought; empty, it holds no memory */
    bool ended;               /* the transfers are over, though a backlog may be left */
    const char *fault;        /* from then on, why the log is incomplete, or null */
    struct summary received;
    struct summary stored; /* as the check finds it */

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
    log->ended = false;
    log->fault = NULL;
}

static void fail(struct log *log, const char *cause)
{
    warnx("%s: %s", log->audience.name, cause);
    audience_dismiss(&log->audience, "failure", cause);
    stop(log);
}

static void fail_with_offset(struct log *log, unmux_action reason)
{
    const char *cause = log->fault ? log->fault : unmux_action_text(reason);
    char message[sizeof log->transfer.request.fault + 32];

    snprintf(message, sizeof message, "%s, at byte %" PRIu64, cause,
             log->connection.decoder.offset);
    fail(log, message);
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
        return UNMUX_BLOCKED; /* until on_audience_change() */
    case UNMUX_WAIT_FOR_INPUT:
        transfer_resume(&log->transfer);
        return UNMUX_NEED_INPUT;
    case UNMUX_CLOSE_CLEAN:
        audience_dismiss(&log->audience, "end", "");
        stop(log);
        return UNMUX_NEED_INPUT;
    default:
        fail_with_offset(log, action);
        return UNMUX_NEED_INPUT;
    }
}

/* ---- Requests to the daemon ---- */

static void ask(struct log *log, const char *container, const char *action,
                bool (*on_body)(void *context, const char *data, size_t size),
                void (*on_end)(void *context))
{
    char *url = request_url("containers", container, action);

    transfer_stop(&log->transfer);
    log->transfer = (struct transfer){
        .request = {.on_body = on_body, .context = log},
        .on_end = on_end,
    };
    transfer_start(&log->transfer, url);
    curl_free(url);
}

static bool on_log_bytes(void *context, const char *data, size_t size)
{
    struct log *log = context;
    const size_t waiting = evbuffer_get_length(log->backlog);

    if (waiting >= MAX_BACKLOG)
        return false;
    if (waiting == 0) /* otherwise it is queued already, or waits for a client */
        turns_wake(&log->node);
    if (evbuffer_add(log->backlog, data, size) != 0)
        errx(EXIT_FAILURE, "out of memory");
    summary_add(&log->received, data, size);
    return true;
}

static void end_input(struct log *log, const char *fault)
{
    log->ended = true;
    log->fault = fault;
    turns_wake(&log->node);
}

static void on_stored_end(void *context)
{
    struct log *log = context;

    end_input(log, log->transfer.fault);
}

static bool on_check_bytes(void *context, const char *data, size_t size)
{
    struct log *log = context;

    summary_add(&log->stored, data, size);
    return true;
}

static void end_unchecked(struct log *log, const char *cause)
{
    warnx("%s: %s", log->audience.name, cause);
    end_input(log, "lines may be missing: the live log could not be checked");
}

/* A container that was run with --rm leaves nothing to check. dockerd's live log is then trusted,
 * but podman's is not, since it often lacks lines. */
static void on_check_end(void *context)
{
    struct log *log = context;
    const struct request *request = &log->transfer.request;
    const bool is_removed = request->status == HTTP_NOTFOUND || request->status == HTTP_CONFLICT;
    struct curl_header *header;
    const bool is_podman = curl_easy_header(request->curl, "Libpod-Api-Version", 0, CURLH_HEADER,
                                            -1, &header) == CURLHE_OK;

    if (is_removed && !is_podman) {
        end_input(log, NULL);
        return;
    }
    if (log->transfer.fault)
        end_unchecked(log, log->transfer.fault);
    else if (!summary_covers(&log->received, &log->stored))
        end_input(log, "the stored log has lines that the live log lacked");
    else
        end_input(log, NULL);
}

/* A daemon can leave lines out of a live log, and still end it as if it were whole. */
static void on_live_end(void *context)
{
    struct log *log = context;

    if (log->transfer.fault)
        end_input(log, log->transfer.fault);
    else
        ask(log, log->id, STORED_LOG, on_check_bytes, on_check_end);
}

static void follow(struct log *log, const char *id, bool has_tty, bool is_running)
{
    snprintf(log->id, sizeof log->id, "%s", id);
    log->received = (struct summary){0};
    log->stored = (struct summary){0};
    log->connection = (unmux_connection){
        .line_sink = audience_publish,
        .context = &log->audience,
        .decoder.mode = has_tty ? UNMUX_RAW : UNMUX_FRAMED,
        .lines.out = {.data = log->out, .capacity = sizeof log->out},
        .lines.err = {.data = log->err, .capacity = sizeof log->err},
    };

    /* podman cuts the log of a stopped container short if it is asked to follow it. */
    if (is_running)
        ask(log, log->id, LIVE_LOG, on_log_bytes, on_live_end);
    else
        ask(log, log->id, STORED_LOG, on_log_bytes, on_stored_end);
}

static void on_inspection(void *context)
{
    struct log *log = context;
    const char *id;
    int has_tty;
    int is_running;

    /* An inspection may hold a limit of 2^64 - 1, which is too large for Jansson's integers. */
    json_t *answer = json_loads(log->transfer.request.body, JSON_DECODE_INT_AS_REAL, NULL);

    if (log->transfer.fault)
        fail(log, log->transfer.fault);
    else if (json_unpack(answer, "{s:s, s:{s:b}, s:{s:b}}", "Id", &id, "Config", "Tty", &has_tty,
                         "State", "Running", &is_running) != 0)
        fail(log, "the container's inspection lacks Id, Config.Tty or State.Running");
    else
        follow(log, id, has_tty, is_running);
    json_decref(answer);
}

/* ---- Clients ---- */

static void on_audience_change(void *context)
{
    struct log *log = context;

    if (LIST_EMPTY(&log->audience.clients))
        stop(log);
    else if (log->audience.refused)
        turns_wake(&log->node);
}

void log_subscribe(struct evhttp_request *request, void *context)
{
    struct log *log = context;

    if (LIST_EMPTY(&log->audience.clients))
        ask(log, log->audience.name, "json", NULL, on_inspection);
    audience_join(&log->audience, request);
}

struct log *log_new(struct event_base *base, const char *name)
{
    struct log *log = checked(calloc(1, sizeof *log));

    log->audience =
        (struct audience){.name = name, .on_change = on_audience_change, .context = log};
    audience_init(&log->audience, base);
    log->backlog = checked(evbuffer_new());
    log->node.context = log;
    return log;
}
