/* The kernel's decoders, for decoder.js. They work on one stream's state at a time, which
 * JavaScript copies in and out, so nothing here is allocated or freed. */
#include "unmux_lines.h"
#include "unmux_split.h"

enum {
    WINDOW = 65536,   /* one of Node's reads */
    MOST_PIECES = 128 /* from one call */
};

/* A line buffer holds two prefixes and a little text. JavaScript joins the parts of a longer line.
 */
enum {
    LINE_BUFFER = 4096,
    DETAILS_BUFFER = 16384,
    LONGEST_PREFIX = 8000,
    LONG_PREFIX = UNMUX_DAEMON_ERROR + 1 /* the stream of a record that reports a longer one */
};

/* A piece, as pieces.js reads it. */
typedef struct record {
    int32_t start; /* in the input, or -1 if it went to host_copy() */
    uint32_t size, stream, last;
    double offset;
} record;

/* Imported. It calls nothing here. */
void host_copy(const uint8_t *data, size_t size);

static record records[2 * MOST_PIECES]; /* each may bring a LONG_PREFIX */
static record *next = records;
static uint8_t input[WINDOW];

static struct {
    unmux_decoder decoder;
    unmux_lines lines; /* only a stream of lines keeps these */
    uint8_t line_buffers[2 * DETAILS_BUFFER];
} state;

uint8_t *input_address(void)
{
    return input;
}

size_t input_size(void)
{
    return sizeof input;
}

record *records_address(void)
{
    return records;
}

/* Returns the end of the last call's records, which the next call will overwrite. */
record *take_records(void)
{
    record *end = next;

    next = records;
    return end;
}

void *state_address(void)
{
    return &state;
}

static size_t line_capacity(bool details)
{
    return details ? DETAILS_BUFFER : LINE_BUFFER;
}

size_t state_size(bool lines, bool details)
{
    if (!lines)
        return sizeof state.decoder;
    return sizeof state - sizeof state.line_buffers + 2 * line_capacity(details);
}

/* A decoder that has begun keeps its place and its mode. */
void start(unmux_mode mode, bool timestamps, bool details)
{
    const size_t capacity = line_capacity(details);

    if (state.decoder.offset == 0)
        state.decoder = (unmux_decoder){.mode = mode};
    state.lines =
        (unmux_lines){.out = {.data = state.line_buffers, .capacity = capacity},
                      .err = {.data = state.line_buffers + capacity, .capacity = capacity},
                      .timestamps = timestamps,
                      .details = details};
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

static void keep(const uint8_t *data, size_t size, unmux_stream stream, bool last)
{
    const uintptr_t start = (uintptr_t)data - (uintptr_t)input;

    if (start >= WINDOW) /* it is in a buffer that will be reused */
        host_copy(data, size);
    *next++ =
        (record){start < WINDOW ? (int32_t)start : -1, (uint32_t)size, stream, last, offset()};
}

static size_t take_piece(void *context, const unmux_piece *piece)
{
    (void)context;
    keep(piece->data, piece->size, piece->stream, piece->last);
    return piece->size;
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
        *next++ = (record){.stream = LONG_PREFIX, .offset = offset()};
    keep(line->text - line->prefix_size, line->prefix_size + line->text_size, line->stream,
         line->last);
    return true;
}

static void take_output(const unmux_output *output, unmux_stream stream)
{
    if (output->size > 0)
        keep(output->data, output->size, stream, true);
}

static unmux_budget budget_of(size_t size, size_t frames)
{
    return (unmux_budget){size, frames < MOST_PIECES ? frames : MOST_PIECES};
}

/* These three decode the first `size` bytes of the input, and return how many they used. */
size_t decode_frames(size_t size, size_t frames, bool ends_read)
{
    unmux_input in = {input, size};
    unmux_budget budget = budget_of(size, frames);

    unmux_drain(&state.decoder, &in, &budget, take_piece, NULL);
    /* A TTY has no frames, so what was read together is written together. */
    if (state.decoder.mode == UNMUX_RAW && ends_read && in.size == 0 && next > records)
        next[-1].last = true;
    return size - in.size;
}

size_t decode_lines(size_t size, size_t frames)
{
    unmux_input in = {input, size};
    unmux_budget budget = budget_of(size, frames);

    unmux_drain_lines(&state.decoder, &in, &budget, &state.lines, take_line, NULL);
    return size - in.size;
}

/* It stops after each piece of a daemon's message. */
size_t decode_joined(size_t size, bool merged)
{
    static uint8_t out_bytes[WINDOW], err_bytes[WINDOW];
    unmux_output out = {out_bytes, 0, WINDOW}, err = {err_bytes, 0, WINDOW};
    unmux_splitter splitter = {.out = &out, .err = merged ? &out : &err};
    unmux_input in = {input, size};
    const unmux_status status = unmux_split(&state.decoder, &in, &splitter);

    take_output(&out, UNMUX_STDOUT);
    take_output(&err, UNMUX_STDERR);
    if (status == UNMUX_MESSAGE)
        take_piece(NULL, &splitter.message);
    return size - in.size;
}

void finish_lines(void)
{
    unmux_finish_lines(&state.lines, take_line, NULL);
}
