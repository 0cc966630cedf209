/* pump_frames(): a sender as a real connection. Only headers are written, since no sink reads a
 * payload. */
#include "check.h"
#include "loop.h"

enum {
    CAPACITY = 65536
};

static void *spare; /* each spare buffer starts with the address of the next */

static ptrdiff_t read_frames(void *context, uint8_t *buffer, size_t size)
{
    sender *s = context;
    uint8_t header[UNMUX_HEADER_SIZE];

    turns.time += s->traffic->read_ns;
    if (size > s->sent - s->read)
        size = (size_t)(s->sent - s->read);
    for (size_t at = 0, step; at < size; at += step, s->frame_at += step) {
        if (s->frame_at == s->frame_size) {
            s->frame_at = 0;
            s->frame_size = s->traffic->frame_size;
        }
        step = s->frame_size - s->frame_at < size - at ? s->frame_size - s->frame_at : size - at;
        unmux_encode_header(header, UNMUX_STDOUT, (uint32_t)(s->frame_size - sizeof header));
        for (size_t i = 0; i < step && s->frame_at + i < sizeof header; i++)
            buffer[at + i] = header[s->frame_at + i];
    }
    s->read += size;
    return size > 0 ? (ptrdiff_t)size : UNMUX_WOULD_BLOCK;
}

static size_t take(void *context, const unmux_piece *piece)
{
    const traffic *t = ((sender *)context)->traffic;
    const size_t size = piece->size < loop.room ? piece->size : (size_t)loop.room;

    loop.room -= size;
    turns.time += t->frame_ns + size * t->kib_ns / 1024;
    return size;
}

unmux_status pump_frames(sender *s, unmux_budget *budget)
{
    unmux_connection *c = &s->connection;

    if (!c->read)
        *c = (unmux_connection){
            .read = read_frames, .sink = take, .context = s, .capacity = CAPACITY};
    if (!c->buffer) {
        c->buffer = spare ? spare : malloc(CAPACITY);
        spare = spare ? *(void **)spare : NULL;
    }
    const unmux_action action = unmux_pump(c, budget);

    CHECK(action < UNMUX_CLOSE_CLEAN);
    s->drained = s->read - c->input.size;
    if (c->input.size == 0)
        return_buffer(s);
    if (action == UNMUX_WAIT_FOR_SINK)
        return UNMUX_BLOCKED;
    return action == UNMUX_CALL_AGAIN ? UNMUX_YIELDED : UNMUX_NEED_INPUT;
}

void return_buffer(sender *s)
{
    if (s->connection.buffer) {
        *(void **)s->connection.buffer = spare;
        spare = s->connection.buffer;
        s->connection.buffer = NULL;
    }
}
