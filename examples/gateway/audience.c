#include "audience.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/queue.h>

#include "../common/checked.h"
#include "sse.h"

enum {
    MAX_UNSENT = 65536, /* a client with more than this holds the log back */
    STALL_SECONDS = 5,  /* one that takes nothing for this long is dropped */
    MAX_IGNORED = 4096  /* of what a client sends after its request */
};

struct client {
    LIST_ENTRY(client) link;
    struct audience *audience;
    struct evhttp_request *request;
    struct evhttp_connection *connection;
};

struct audience {
    LIST_HEAD(, client) clients;
    const char *name;
    uint64_t lines;         /* published since the first client joined */
    struct evbuffer *batch; /* the events of this turn */
    struct evbuffer *chunk; /* one client's copy of them */
    struct event *flush;
    bool refused; /* a line is waiting for room */

    audience_callback *on_room;
    audience_callback *on_empty;
    void *context;
};

static size_t total;

static struct client *first_client(const struct audience *audience)
{
    return LIST_FIRST(&audience->clients);
}

static struct client *next_client(const struct client *client)
{
    return LIST_NEXT(client, link);
}

static size_t unsent(const struct client *client)
{
    struct bufferevent *socket = evhttp_connection_get_bufferevent(client->connection);

    return evbuffer_get_length(bufferevent_get_output(socket));
}

static bool all_have_room(const struct audience *audience)
{
    for (struct client *client = first_client(audience); client; client = next_client(client)) {
        if (unsent(client) > MAX_UNSENT)
            return false;
    }
    return true;
}

static void offer_room(struct audience *audience)
{
    if (audience->refused && all_have_room(audience)) {
        audience->refused = false;
        audience->on_room(audience->context);
    }
}

static void on_sent(struct evhttp_connection *connection, void *audience)
{
    (void)connection;
    offer_room(audience);
}

static void send_batch(struct audience *audience)
{
    const size_t size = evbuffer_get_length(audience->batch);

    if (size == 0)
        return;

    const void *events = checked(evbuffer_pullup(audience->batch, -1));

    for (struct client *client = first_client(audience); client; client = next_client(client)) {
        if (evbuffer_add(audience->chunk, events, size) != 0)
            errx(EXIT_FAILURE, "out of memory");
        evhttp_send_reply_chunk_with_cb(client->request, audience->chunk, on_sent, audience);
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
    sse_append(audience->batch, names[line->stream], line->text, line->text_size);
    if (line->last)
        audience->lines++;
    return true;
}

/* Ends the response properly if the connection is still there, and either way frees the request. */
static void release(struct client *client)
{
    evhttp_connection_set_closecb(client->connection, NULL, NULL);
    evhttp_send_reply_end(client->request);
    LIST_REMOVE(client, link);
    free(client);
    total--;
}

/* The client has hung up, or a write to it has timed out. */
static void on_close(struct evhttp_connection *connection, void *context)
{
    struct client *client = context;
    struct audience *audience = client->audience;

    (void)connection;
    if (unsent(client) > 0)
        warnx("%s: dropped a client that had stopped reading", audience->name);
    release(client);
    if (audience_is_empty(audience))
        audience->on_empty(audience->context);
    else
        offer_room(audience);
}

static void start_response(struct client *client)
{
    struct audience *audience = client->audience;
    struct evkeyvalq *headers = evhttp_request_get_output_headers(client->request);
    char missed[24];

    evhttp_add_header(headers, "Content-Type", "text/event-stream");
    evhttp_add_header(headers, "Cache-Control", "no-store");
    evhttp_add_header(headers, "Connection", "close");
    evhttp_send_reply_start(client->request, HTTP_OK, "OK");

    snprintf(missed, sizeof missed, "%" PRIu64, audience->lines);
    sse_append(audience->chunk, "start", missed, strlen(missed));
    evhttp_send_reply_chunk(client->request, audience->chunk);
}

void audience_join(struct audience *audience, struct evhttp_request *request)
{
    struct client *client = checked(calloc(1, sizeof *client));
    struct evhttp_connection *connection = evhttp_request_get_connection(request);
    struct bufferevent *socket = evhttp_connection_get_bufferevent(connection);
    const struct timeval stall = {.tv_sec = STALL_SECONDS};

    send_batch(audience); /* the new client is told that it missed these lines */
    if (audience_is_empty(audience)) {
        audience->lines = 0;
        audience->refused = false;
    }

    client->audience = audience;
    client->request = request;
    client->connection = connection;
    LIST_INSERT_HEAD(&audience->clients, client, link);
    total++;

    evhttp_connection_set_closecb(connection, on_close, client);
    bufferevent_set_timeouts(socket, NULL, &stall);
    bufferevent_setwatermark(socket, EV_READ, 0, MAX_IGNORED);
    bufferevent_set_max_single_write(socket, EV_SSIZE_MAX); /* by default, 16 KiB for each poll */
    start_response(client);
}

void audience_dismiss(struct audience *audience, const char *event, const char *text)
{
    struct client *next;

    sse_append(audience->batch, event, text, strlen(text));
    send_batch(audience);
    for (struct client *client = first_client(audience); client; client = next) {
        next = next_client(client);
        release(client);
    }
}

bool audience_is_empty(const struct audience *audience)
{
    return LIST_EMPTY(&audience->clients);
}

size_t audience_total(void)
{
    return total;
}

struct audience *audience_new(struct event_base *base, const char *name, audience_callback *on_room,
                              audience_callback *on_empty, void *context)
{
    struct audience *audience = checked(calloc(1, sizeof *audience));

    audience->name = name;
    audience->batch = checked(evbuffer_new());
    audience->chunk = checked(evbuffer_new());
    audience->flush = checked(event_new(base, -1, 0, on_flush, audience));
    audience->on_room = on_room;
    audience->on_empty = on_empty;
    audience->context = context;
    return audience;
}
