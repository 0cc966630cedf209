/* The kernel's decoders, for decoder.js. They work on one stream's state at a time, which
 * JavaScript copies in and out, so nothing here is allocated or freed. */
#include "unmux_lines.h"
#include "unmux_split.h"

/* A line buffer holds two prefixes and a little text. JavaScript joins a longer line's parts. */
enum {
    LINE_BUFFER = 4096,
    DETAILS_BUFFER = 16384,
    LONGEST_PREFIX = 8000,
    JOINED_BUFFER = 65536 /* one of Node's reads */
};

/* Imported. They may call offset(), and nothing else here. */
void host_piece(const uint8_t *data, size_t size, unmux_stream stream, bool last);
void host_long_prefix(size_t limit);

static struct {
    unmux_decoder decoder;
    unmux_lines lines; /* only a stream of lines keeps these */
    uint8_t line_buffers[2 * DETAILS_BUFFER];
} state;

void *state_address(void)
{
    return &state;
}

/* Returns how much of the state to keep. If `goes_on`, the state is that of another decoder of the
 * same stream. Once that has begun, its place and its mode are kept. */
size_t start(bool goes_on, unmux_mode mode, bool lines, bool timestamps, bool details)
{
    const size_t capacity = details ? DETAILS_BUFFER : LINE_BUFFER;

    if (!goes_on || state.decoder.offset == 0)
        state.decoder = (unmux_decoder){.mode = mode};
    if (!lines)
        return sizeof state.decoder;
    state.lines =
        (unmux_lines){.out = {.data = state.line_buffers, .capacity = capacity},
                      .err = {.data = state.line_buffers + capacity, .capacity = capacity},
                      .timestamps = timestamps,
                      .details = details};
    return sizeof state - sizeof state.line_buffers + 2 * capacity;
}

double offset(void)
{
    return (double)state.decoder.offset;
}

bool is_malformed(void)
{
    return state.decoder.error != UNMUX_OK;
}

/* Why the input cannot end here, or null if it can. */
const char *verdict(void)
{
    const unmux_error error = unmux_finish(&state.decoder);

    return error ? unmux_strerror(error) : NULL;
}

/* Whether a line goes on with a prefix that the kernel may be unable to drop from its fragments. */
static bool has_long_prefix(const unmux_line *line)
{
    if (!state.lines.details || line->last || line->stream == UNMUX_DAEMON_ERROR)
        return false;
    return line->line_prefix_size == 0 || line->line_prefix_size > LONGEST_PREFIX;
}

static bool take_line(void *context, const unmux_line *line)
{
    (void)context;
    if (has_long_prefix(line))
        host_long_prefix(LONGEST_PREFIX);
    host_piece(line->text - line->prefix_size, line->prefix_size + line->text_size, line->stream,
               line->last);
    return true;
}

/* These three return how many bytes they used. */
size_t decode_frames(const uint8_t *data, size_t size, size_t frames, bool ends_read)
{
    unmux_input in = {data, size};

    for (unmux_piece piece; frames > 0 && unmux_next(&state.decoder, &in, &piece); frames--) {
        /* A TTY has no frames, so what was read together is written together. */
        const bool ends_tty_read = state.decoder.mode == UNMUX_RAW && ends_read && in.size == 0;

        host_piece(piece.data, piece.size, piece.stream, piece.last || ends_tty_read);
    }
    return size - in.size;
}

size_t decode_lines(const uint8_t *data, size_t size, size_t frames)
{
    unmux_input in = {data, size};
    unmux_budget budget = {size, frames};

    unmux_drain_lines(&state.decoder, &in, &budget, &state.lines, take_line, NULL);
    return size - in.size;
}

/* It stops after each piece of a daemon's message. */
size_t decode_joined(const uint8_t *data, size_t size, bool merged)
{
    static uint8_t out_bytes[JOINED_BUFFER], err_bytes[JOINED_BUFFER];
    unmux_output out = {out_bytes, 0, JOINED_BUFFER}, err = {err_bytes, 0, JOINED_BUFFER};
    unmux_splitter splitter = {.out = &out, .err = merged ? &out : &err};
    unmux_input in = {data, size};
    const unmux_status status = unmux_split(&state.decoder, &in, &splitter);
    const unmux_piece *message = &splitter.message;

    if (out.size > 0)
        host_piece(out.data, out.size, UNMUX_STDOUT, true);
    if (err.size > 0)
        host_piece(err.data, err.size, UNMUX_STDERR, true);
    if (status == UNMUX_MESSAGE)
        host_piece(message->data, message->size, message->stream, message->last);
    return size - in.size;
}

void finish_lines(void)
{
    unmux_finish_lines(&state.lines, take_line, NULL);
}
