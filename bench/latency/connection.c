#include "connection.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "sink.h"

atomic_bool window_closed;

/* A connection holds a buffer only while it has input left. Spare ones are reused newest first, so
 * every drain reads into cached memory when it can. Each starts with the address of the next. */
static _Thread_local void *spare;

static void *take_buffer(void)
{
    void *buffer = spare ? spare : malloc(READ_SIZE);

    if (!buffer)
        err(EXIT_FAILURE, "malloc");
    spare = spare ? *(void **)spare : NULL;
    return buffer;
}

static void release_buffer(connection *c)
{
    *(void **)c->buffer = spare;
    spare = c->buffer;
    c->buffer = NULL;
}

static ptrdiff_t read_socket(void *context, uint8_t *buffer, size_t size)
{
    connection *c = context;

    if (c->dry || c->reads_left == 0 || c->in_memory || window_closed)
        return UNMUX_WOULD_BLOCK;
    const ssize_t got = read(c->fd, buffer, size);
    c->reads_left--;
    c->dry = got < (ssize_t)size; /* as in libuv, which then saves a call that would fail */
    return got < 0 && errno == EAGAIN ? UNMUX_WOULD_BLOCK : got;
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    connection *c = poll->data;

    (void)events;
    if (status < 0)
        errx(EXIT_FAILURE, "poll: %s", uv_strerror(status));
    if (c->in_memory && c->pump.input.size == 0)
        c->pump.input = (unmux_input){c->script->wire, c->script->size};
    c->dry = c->in_memory;
    c->ready(c);
}

void connection_open(connection *c)
{
    const int status = uv_poll_init(uv_default_loop(), &c->poll, c->fd); /* makes it non-blocking */

    if (status < 0)
        errx(EXIT_FAILURE, "poll: %s", uv_strerror(status));
    c->poll.data = c;
    c->reads_left = UINT64_MAX;
    c->pump = (unmux_connection){.read = read_socket,
                                 .sink = sink,
                                 .context = c,
                                 .decoder.mode = c->script->raw ? UNMUX_RAW : UNMUX_FRAMED};
    connection_poll(c, true);
}

void connection_poll(connection *c, bool on)
{
    if (!on)
        uv_poll_stop(&c->poll);
    else if (!uv_is_active((uv_handle_t *)&c->poll))
        uv_poll_start(&c->poll, UV_READABLE, on_readable);
}

unmux_action connection_serve(connection *c, unmux_budget *budget)
{
    if (!c->buffer && (!budget || budget->bytes > sizeof c->small))
        c->buffer = take_buffer();
    c->pump.buffer = c->buffer ? c->buffer : c->small;
    c->pump.capacity = c->buffer ? READ_SIZE : sizeof c->small;
    const unmux_action action = unmux_pump(&c->pump, budget);

    if (action >= UNMUX_CLOSE_CLEAN)
        errx(EXIT_FAILURE, "wrong result: a connection ended, with the pump's action %d", action);
    if (c->pump.input.size > 0)
        return action;
    if (c->buffer)
        release_buffer(c);
    return c->dry ? UNMUX_WAIT_FOR_INPUT : action;
}

void connection_rest(connection *c, unmux_action action)
{
    c->parked = action == UNMUX_WAIT_FOR_SINK;
    connection_poll(c, !c->parked);
}
