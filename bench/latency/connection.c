#include "connection.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "sink.h"

enum {
    SMALLEST_READ = 4096
};

atomic_bool window_closed;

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

bool connection_read(connection *c, size_t size)
{
    if (c->in.size > 0 || c->dry || window_closed)
        return c->in.size > 0;
    if (c->in_memory) {
        c->in = (unmux_input){c->script->wire, c->script->size};
        c->dry = true;
        return true;
    }
    const ssize_t got = read(c->fd, c->buffer, size);
    if (got < 0 && errno != EAGAIN)
        err(EXIT_FAILURE, "read");
    c->in = (unmux_input){c->buffer, got > 0 ? (size_t)got : 0};
    c->dry = c->in.size < size; /* as in libuv, which then saves a call that would fail */
    return got > 0;
}

unmux_status connection_drain(connection *c, unmux_budget *budget)
{
    const unmux_status status = unmux_drain(&c->decoder, &c->in, budget, sink, c);

    if (status == UNMUX_FAILED)
        errx(EXIT_FAILURE, "wrong result: %s", unmux_strerror(c->decoder.error));
    return status;
}

static size_t read_size(const unmux_budget *budget)
{
    if (!budget || budget->bytes > READ_SIZE)
        return READ_SIZE;
    return budget->bytes > SMALLEST_READ ? budget->bytes : SMALLEST_READ;
}

unmux_status connection_serve(connection *c, unmux_budget *budget)
{
    while (connection_read(c, read_size(budget))) {
        const unmux_status status = connection_drain(c, budget);

        if (status != UNMUX_NEED_INPUT)
            return status;
        if (budget && !c->dry && (budget->bytes == 0 || budget->frames == 0))
            return UNMUX_YIELDED;
    }
    return UNMUX_NEED_INPUT;
}

void connection_rest(connection *c, unmux_status status)
{
    c->parked = status == UNMUX_BLOCKED;
    connection_poll(c, !c->parked);
}
