#include "audience.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "../common/checked.h"

enum {
    MAX_UNSENT = 65536, /* a client with more than this holds the log back */
    STALL_SECONDS = 5,  /* one that takes nothing for this long is dropped */
    MAX_IGNORED = 4096  /* of what a client sends after its request */
};

struct client {
    LIST_ENTRY(client) link;
    struct audience *audience;
    struct evhttp_request *request;
    struct bufferevent *socket;
};

size_t audience_total;

/* A carriage return or a newline would end an event's data, and let a log forge events. Bytes that
 * are not UTF-8, which a JSON library would refuse, are kept as they are. */
static char *escape(char *to, uint8_t byte)
{
    if (byte == '\n')
        return stpcpy(to, "\\n");
    if (byte < ' ')
        return to + sprintf(to, "\\u%04x", byte);
    if (byte == '"' || byte == '\\')
        *to++ = '\\';
    *to++ = (char)byte;
    return to;
}

/* Adds an event to the batch, with the text as a JSON string. */
static void add_event(struct audience *audience, const char *name, const void *text, size_t size)
{
    const size_t most = sizeof "event: \ndata: \"\"\n\n" + strlen(name) + size * strlen("\\u0000");
    const uint8_t *bytes = text;
    struct evbuffer_iovec space;

    if (evbuffer_reserve_space(audience->batch, (ev_ssize_t)most, &space, 1) != 1)
        errx(EXIT_FAILURE, "out of memory");

    char *end = stpcpy(space.iov_base, "event: ");

    end = stpcpy(end, name);
    end = stpcpy(end, "\ndata: \"");
    for (size_t i = 0; i < size; i++)
        end = escape(end, bytes[i]);
    end = stpcpy(end, "\"\n\n");
    space.iov_len = (size_t)(end - (char *)space.iov_base);
    evbuffer_commit_space(audience->batch, &space, 1);
}

static size_t unsent(const struct client *client)
{
    return evbuffer_get_length(bufferevent_get_output(client->socket));
}

static bool all_have_room(const struct audience *audience)
{
    for (struct client *c = LIST_FIRST(&audience->clients); c; c = LIST_NEXT(c, link)) {
        if (unsent(c) > MAX_UNSENT)
            return false;
    }
    return true;
}

static void on_sent(struct evhttp_connection *connection, void *context)
{
    struct audience *audience = context;

    (void)connection;
    if (audience->refused && all_have_room(audience))
        audience->on_change(audience->context);
}

static void send_batch(struct audience *audience)
{
    const size_t size = evbuffer_get_length(audience->batch);

    if (size == 0)
        return;

    const void *events = checked(evbuffer_pullup(audience->batch, -1));

    for (struct client *c = LIST_FIRST(&audience->clients); c; c = LIST_NEXT(c, link)) {
        if (evbuffer_add(audience->chunk, events, size) != 0)
            errx(EXIT_FAILURE, "out of memory");
        evhttp_send_reply_chunk_with_cb(c->request, audience->chunk, on_sent, audience);
    }
    evbuffer_drain(audience->batch, size);
}

static void on_flush(evutil_socket_t fd, short events, void *audience)
{
    (void)fd;
    (void)events;
    send_batch(audience);
}

bool audience_publish(void *context, const unmux_line *line)
{
    static const char *const names[] = {
        [UNMUX_STDOUT] = "stdout",
        [UNMUX_STDERR] = "stderr",
        [UNMUX_DAEMON_ERROR] = "daemon",
    };
    struct audience *audience = context;

    /* A refused line comes again whole, so every client is checked before any is given it. Once a
     * batch is enough, since nothing is sent until the turn is over. */
    if (evbuffer_get_length(audience->batch) == 0) {
        audience->refused = !all_have_room(audience);
        if (audience->refused)
            return false;
        event_active(audience->flush, 0, 0);
    }
    add_event(audience, names[line->stream], line->text, line->text_size);
    if (line->last)
        audience->lines++;
    return true;
}

static void forget(struct client *client)
{
    LIST_REMOVE(client, link);
    free(client);
    audience_total--;
}

/* The client has hung up, or a write to it has timed out. */
static void on_close(struct evhttp_connection *connection, void *context)
{
    struct client *client = context;
    struct audience *audience = client->audience;

    (void)connection;
    if (unsent(client) > 0)
        warnx("%s: dropped a client that had stopped reading", audience->name);
    evhttp_send_reply_end(client->request); /* with no connection, this only frees the request */
    forget(client);
    audience->on_change(audience->context);
}

void audience_join(struct audience *audience, struct evhttp_request *request)
{
    struct evhttp_connection *connection = evhttp_request_get_connection(request);
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    struct client *client = checked(calloc(1, sizeof *client));
    const struct timeval stall = {.tv_sec = STALL_SECONDS};

    send_batch(audience); /* the new client is told that it missed these lines */
    if (LIST_EMPTY(&audience->clients)) {
        audience->lines = 0;
        audience->refused = false;
    }
    client->audience = audience;
    client->request = request;
    client->socket = evhttp_connection_get_bufferevent(connection);
    LIST_INSERT_HEAD(&audience->clients, client, link);
    audience_total++;

    evhttp_connection_set_closecb(connection, on_close, client);
    bufferevent_set_timeouts(client->socket, NULL, &stall);
    bufferevent_setwatermark(client->socket, EV_READ, 0, MAX_IGNORED);
    bufferevent_set_max_single_write(client->socket, EV_SSIZE_MAX); /* by default, 16 KiB a poll */

    evhttp_add_header(headers, "Content-Type", "text/event-stream");
    evhttp_add_header(headers, "Cache-Control", "no-store");
    evhttp_add_header(headers, "Connection", "close");
    evhttp_send_reply_start(request, HTTP_OK, "OK");
    evbuffer_add_printf(audience->chunk, "event: start\ndata: \"%" PRIu64 "\"\n\n",
                        audience->lines);
    evhttp_send_reply_chunk(request, audience->chunk);
}

void audience_dismiss(struct audience *audience, const char *event, const char *text)
{
    struct client *next;

    add_event(audience, event, text, strlen(text));
    send_batch(audience);
    for (struct client *c = LIST_FIRST(&audience->clients); c; c = next) {
        next = LIST_NEXT(c, link);
        evhttp_connection_set_closecb(evhttp_request_get_connection(c->request), NULL, NULL);
        evhttp_send_reply_end(c->request);
        forget(c);
    }
}

void audience_init(struct audience *audience, struct event_base *base)
{
    audience->batch = checked(evbuffer_new());
    audience->chunk = checked(evbuffer_new());
    audience->flush = checked(event_new(base, -1, 0, on_flush, audience));
}
