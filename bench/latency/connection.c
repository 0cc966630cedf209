#include "connection.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/allocate.h"
#include "sink.h"

atomic_bool window_closed;

/* A connection holds a buffer only while it has input left. Spare ones are reused newest first, so
 * every drain reads into cached memory when it can. Only the loop's thread touches the list. */
struct buffer {
    uint8_t bytes[READ_SIZE];
    struct buffer *next;
};
static struct buffer *spare;

static void take_buffer(connection *c)
{
    c->buffer = spare ? spare : allocate(1, sizeof *spare);
    spare = c->buffer->next;
}

static void release_empty_buffer(connection *c)
{
    if (c->buffer && c->in.size == 0) {
        c->buffer->next = spare;
        spare = c->buffer;
        c->buffer = NULL;
    }
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    connection *c = poll->data;

    (void)events;
    if (status < 0)
        errx(EXIT_FAILURE, "poll: %s", uv_strerror(status));
    c->dry = false;
    c->ready(c);
}

void connection_open(connection *c)
{
    const int status = uv_poll_init(uv_default_loop(), &c->poll, c->fd); /* makes it non-blocking */

    if (status < 0)
        errx(EXIT_FAILURE, "poll: %s", uv_strerror(status));
    c->poll.data = c;
    c->decoder.mode = c->script->raw ? UNMUX_RAW : UNMUX_FRAMED;
    connection_poll(c, true);
}

void connection_poll(connection *c, bool on)
{
    if (!on)
        uv_poll_stop(&c->poll);
    else if (!uv_is_active((uv_handle_t *)&c->poll))
        uv_poll_start(&c->poll, UV_READABLE, on_readable);
}

bool connection_read(connection *c)
{
    if (c->in.size > 0 || c->dry || window_closed)
        return c->in.size > 0;
    if (c->in_memory) {
        c->in = (unmux_input){c->script->wire, c->script->size};
        c->dry = true;
        return true;
    }
    if (!c->buffer)
        take_buffer(c);
    const ssize_t got = read(c->fd, c->buffer->bytes, READ_SIZE);
    if (got < 0 && errno != EAGAIN)
        err(EXIT_FAILURE, "read");
    c->in = (unmux_input){c->buffer->bytes, got > 0 ? (size_t)got : 0};
    c->dry = c->in.size < READ_SIZE; /* as in libuv, which then saves a call that would fail */
    return got > 0;
}

unmux_status connection_drain(connection *c, unmux_budget *budget)
{
    const unmux_status status = unmux_drain(&c->decoder, &c->in, budget, sink, c);

    if (status == UNMUX_FAILED)
        errx(EXIT_FAILURE, "wrong result: %s", unmux_strerror(c->decoder.error));
    return status;
}

unmux_status connection_serve(connection *c, unmux_budget *budget)
{
    unmux_status status = UNMUX_NEED_INPUT;

    while (status == UNMUX_NEED_INPUT && connection_read(c)) {
        status = connection_drain(c, budget);
        if (status == UNMUX_NEED_INPUT && !c->dry && budget && !(budget->bytes && budget->frames))
            status = UNMUX_YIELDED;
    }
    release_empty_buffer(c);
    return status;
}

void connection_rest(connection *c, unmux_status status)
{
    release_empty_buffer(c);
    c->parked = status == UNMUX_BLOCKED;
    connection_poll(c, !c->parked);
}
