#include "connection.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sink.h"

enum {
    READ_SIZE = 65536, /* libuv's own */
    LEFTOVER_SIZE = 2048
};

atomic_bool run_over;
static connection_list parked = STAILQ_HEAD_INITIALIZER(parked);

void list_append(connection_list *list, connection *c)
{
    STAILQ_INSERT_TAIL(list, c, link);
    c->listed = true;
}

connection *list_take(connection_list *list)
{
    connection *c = STAILQ_FIRST(list);

    if (c) {
        STAILQ_REMOVE_HEAD(list, link);
        c->listed = false;
    }
    return c;
}

/* Buffers are lent newest first, so every strategy reads into cached memory when it can. Each spare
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

static void drop_leftover(connection *c)
{
    free(c->leftover);
    c->leftover = NULL;
}

/* A connection keeps its buffer only while much of it is unread. A little is copied out, once. */
static void return_buffer(connection *c)
{
    unmux_input *in = &c->pump.input;

    if (in->size > LEFTOVER_SIZE)
        return;
    if (in->size > 0 && !c->leftover) {
        c->leftover = memcpy(must_allocate(in->size), in->data, in->size);
        in->data = c->leftover;
    } else if (in->size == 0) {
        drop_leftover(c);
    }
    *(void **)c->pump.buffer = spare;
    spare = c->pump.buffer;
    c->pump.buffer = NULL;
}

static ptrdiff_t read_socket(void *context, uint8_t *buffer, size_t size)
{
    connection *c = context;

    if (c->dry || c->reads_left == 0 || c->in_memory || run_over)
        return UNMUX_WOULD_BLOCK;
    drop_leftover(c); /* the pump reads only when its input is empty */
    const ssize_t got = read(c->fd, buffer, size);
    c->reads_left--;
    /* libuv stops at a short read, which saves a call that would fail. */
    c->dry = c->reads_until_eagain ? got < 0 : got < (ssize_t)size;
    return got < 0 && errno == EAGAIN ? UNMUX_WOULD_BLOCK : got;
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    connection *c = poll->data;

    (void)events;
    if (status < 0)
        errx(EXIT_FAILURE, "poll: %s", uv_strerror(status));
    if (c->in_memory && c->pump.input.size == 0)
        c->pump.input = (unmux_input){c->traffic->wire, c->traffic->size};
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
                                 .decoder.mode = c->traffic->raw ? UNMUX_RAW : UNMUX_FRAMED};
    connection_watch(c, true);
}

void connection_watch(connection *c, bool on)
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

void connection_wait(connection *c, unmux_action action)
{
    if (action == UNMUX_WAIT_FOR_SINK)
        list_append(&parked, c);
    connection_watch(c, action != UNMUX_WAIT_FOR_SINK);
}

void connections_resume(void)
{
    for (connection *c; !run_over && consumer_has_room() && (c = list_take(&parked));)
        c->ready(c);
}
