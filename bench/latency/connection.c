#include "connection.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "consumer.h"
#include "sink.h"

atomic_bool window_closed;
static line parked = STAILQ_HEAD_INITIALIZER(parked);

void line_join(line *l, connection *c)
{
    STAILQ_INSERT_TAIL(l, c, behind);
    c->in_line = true;
}

connection *line_take(line *l)
{
    connection *c = STAILQ_FIRST(l);

    if (c) {
        STAILQ_REMOVE_HEAD(l, behind);
        c->in_line = false;
    }
    return c;
}

/* Buffers are lent newest first, so every drain reads into cached memory when it can. Each spare
 * one starts with the address of the next. */
static _Thread_local void *spare;

static void *must_allocate(size_t size)
{
    void *memory = malloc(size);

    if (!memory)
        err(EXIT_FAILURE, "malloc");
    return memory;
}

static void borrow_buffer(connection *c)
{
    if (c->pump.buffer)
        return;
    c->pump.buffer = spare ? spare : must_allocate(READ_SIZE);
    spare = spare ? *(void **)spare : NULL;
}

/* A connection keeps its buffer only while much of it is unread. A little is copied out. */
static void return_buffer(connection *c)
{
    unmux_input *in = &c->pump.input;
    uint8_t *scrap = NULL;

    if (in->size > SCRAP_SIZE)
        return;
    if (in->size > 0)
        in->data = scrap = memcpy(must_allocate(in->size), in->data, in->size);
    free(c->scrap);
    c->scrap = scrap;
    *(void **)c->pump.buffer = spare;
    spare = c->pump.buffer;
    c->pump.buffer = NULL;
}

static ptrdiff_t read_socket(void *context, uint8_t *buffer, size_t size)
{
    connection *c = context;

    if (c->dry || c->reads_left == 0 || c->in_memory || window_closed)
        return UNMUX_WOULD_BLOCK;
    const ssize_t got = read(c->fd, buffer, size);
    c->reads_left--;
    /* libuv stops at a short read, which saves a call that would fail. */
    c->dry = got < (c->thorough ? 0 : (ssize_t)size);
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
                                 .capacity = READ_SIZE,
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
    borrow_buffer(c);
    const unmux_action action = unmux_pump(&c->pump, budget);

    if (action >= UNMUX_CLOSE_CLEAN)
        errx(EXIT_FAILURE, "wrong result: a connection ended, with the pump's action %d", action);
    return_buffer(c);
    return c->dry && c->pump.input.size == 0 ? UNMUX_WAIT_FOR_INPUT : action;
}

void connection_rest(connection *c, unmux_action action)
{
    if (action == UNMUX_WAIT_FOR_SINK)
        line_join(&parked, c);
    connection_poll(c, action != UNMUX_WAIT_FOR_SINK);
}

void connections_resume(void)
{
    for (connection *c; !window_closed && consumer_has_room() && (c = line_take(&parked));)
        c->ready(c);
}
