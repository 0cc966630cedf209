/* The pump delivers what the reference finds, says truly what to do next, and keeps to its budget,
 * whatever the reads, buffers, refusals and failures. settings[0] to [2] are in line_oracle.h. Of
 * [0], also: bit 2 chosen budgets, waits and refusals, bit 4 a sink of pieces, bits 5 and 6 how the
 * input ends, bit 7 a failing sink sets the flag. [3]: the size of the read buffer. [4]: from 128
 * up, the sink fails after that many offers less 128. From 112 to 127, a second connection is fed
 * the same stream, and from 120 its sink fails likewise. */
#include "fuzz/harness/harness.h"
#include "fuzz/harness/line_oracle.h"
#include "unmux_pump.h"

typedef enum ending {
    END_OF_INPUT,
    READ_FAILS,
    NO_BUFFER,
    NO_CAPACITY
} ending;

typedef struct host {
    fuzz_input input;
    unmux_connection connection;
    ref_stream ref;
    fuzz_oracle pieces;
    line_oracle lines;
    uint8_t *buffers[2];
    size_t capacity;
    ending ending;
    size_t sent, offers_left;
    bool refused_feed; /* the last was, so the next bytes must be fed and not lent */
    bool fed, hostile, ended, failed, closed;
    bool owed_input, owed_room; /* the last try was put off, so the next is not */

    /* Of the present call. */
    unmux_budget grant;
    size_t drained_before, offered;
    bool would_block, refused;
} host;

static size_t drained(const host *h)
{
    return h->sent - h->connection.input.size;
}

static ptrdiff_t read_some(void *context, uint8_t *buffer, size_t size)
{
    host *h = context;
    const uint8_t choice = fuzz_choose(&h->input);
    size_t got = h->input.size - h->sent;

    CHECK(!h->ended && !h->closed && !h->failed && !h->would_block && !h->refused);
    CHECK(buffer == h->connection.buffer && h->connection.input.size == 0 && size > 0);
    CHECK_LE(size, h->connection.capacity);
    CHECK_LE(size, h->grant.bytes - (drained(h) - h->drained_before));
    h->owed_input = h->hostile && !h->owed_input && choice % 4 == 1;
    h->would_block = h->owed_input || (got == 0 && h->ending >= NO_BUFFER);
    if (h->would_block)
        return UNMUX_WOULD_BLOCK;
    got = got < size ? got : size;
    got = got < fuzz_size(choice) ? got : fuzz_size(choice);
    NOTE("  Read %zu of %zu bytes at %zu", got, size, h->sent);
    memcpy(buffer, h->input.body + h->sent, got);
    h->sent += got;
    h->ended = got == 0;
    return h->ended && h->ending == READ_FAILS ? -1 - choice : (ptrdiff_t)got;
}

/* Decides whether the sink fails, pushes back or takes what it is offered. */
static void consider(host *h, bool may_refuse)
{
    CHECK(!h->closed && !h->failed && !h->would_block && !h->refused);
    h->offered++;
    h->failed = h->offers_left-- == 0;
    h->owed_room = h->hostile && !h->owed_room && may_refuse && fuzz_choose(&h->input) % 4 == 3;
    h->refused = h->owed_room;
    if (h->failed || h->refused)
        NOTE("  The sink %s", h->failed ? "fails" : "pushes back");
}

static size_t take_piece(void *context, const unmux_piece *piece)
{
    host *h = context;

    consider(h, piece->size > 0);
    const size_t taken = h->refused ? piece->size / 2 : piece->size;

    expect_piece(&h->pieces, piece, taken);
    if (h->failed && h->input.head.settings[0] & 128)
        h->connection.sink_failed = true;
    else if (h->failed)
        return (size_t)-1;
    return taken;
}

static bool take_line(void *context, const unmux_line *line)
{
    host *h = context;

    consider(h, line->stream != UNMUX_DAEMON_ERROR || line->text_size > 0);
    h->connection.sink_failed = h->failed;
    if (h->failed || h->refused)
        return false;
    expect_line(&h->lines, line);
    return true;
}

static unmux_action reason_to_close(const host *h)
{
    const bool cut = h->ref.verdict == UNMUX_CUT_HEADER || h->ref.verdict == UNMUX_CUT_PAYLOAD;

    if (h->failed)
        return UNMUX_CLOSE_SINK_FAILED;
    if (h->ref.verdict != UNMUX_OK && !cut)
        return UNMUX_CLOSE_MALFORMED;
    if (h->ending >= NO_BUFFER && h->fed)
        return UNMUX_CLOSE_BAD_SETUP;
    if (h->ending != END_OF_INPUT)
        return UNMUX_CLOSE_READ_ERROR;
    if (cut)
        return UNMUX_CLOSE_TRUNCATED;
    for (size_t i = 0; i < h->ref.count; i++)
        if (h->ref.frames[i].stream == UNMUX_DAEMON_ERROR)
            return UNMUX_CLOSE_DAEMON_ERROR;
    return UNMUX_CLOSE_CLEAN;
}

/* While nothing is left over, the host may lend another buffer, or none. */
static void lend_buffer(host *h)
{
    unmux_connection *c = &h->connection;
    const bool spent = h->sent == h->input.size;

    if (c->input.size > 0)
        return;
    c->buffer = spent && h->ending == NO_BUFFER ? NULL : h->buffers[c->buffer == h->buffers[0]];
    c->capacity = spent && h->ending == NO_CAPACITY ? 0 : h->capacity;
}

/* Feeds the next bytes, which must be taken if they fit behind what is left. */
static bool feed(host *h, size_t size)
{
    unmux_connection *c = &h->connection;
    const unmux_input before = c->input;
    const uint8_t *end = before.size > 0 ? before.data + before.size : c->buffer;
    const bool dropped = size == 0 || c->decoder.error;
    const bool fits = (uintptr_t)end - (uintptr_t)c->buffer <= c->capacity - size;
    const bool taken = unmux_feed(c, h->input.body + h->sent, size);
    const size_t added = taken && !dropped ? size : 0;

    NOTE("Feed %zu bytes at %zu: %s", size, h->sent, taken ? "taken" : "refused");
    CHECK_EQ(taken, dropped || fits);
    CHECK_EQ(c->input.size, before.size + added);
    CHECK(c->input.size == 0 || c->input.data + c->input.size == end + added);
    h->sent += added;
    return taken;
}

static void end_feeding(host *h, uint8_t choice)
{
    unmux_connection *c = &h->connection;

    NOTE("The feeding ends, in way %d", h->ending);
    c->capacity = h->ending == NO_CAPACITY ? 0 : 1;
    c->buffer = h->ending == NO_BUFFER ? NULL : c->buffer;
    if (h->ending >= NO_BUFFER)
        CHECK(unmux_feed(c, "?", 1));
    /* A byte that was refused is lost, whatever the host says. */
    const bool lost =
        h->ending == READ_FAILS && choice % 2 && c->input.size > 0 && !unmux_feed(c, "?", 1);

    unmux_feed_end(c, h->ending != READ_FAILS || lost);
    unmux_feed_end(c, h->ending != END_OF_INPUT);
    h->ended = true;
    if (choice & 2) /* nothing is read after the end */
        c->read = read_some;
}

/* What a callback may do between two calls of the pump. */
static void feed_as_chosen(host *h)
{
    unmux_connection *c = &h->connection;

    for (int feeds = 1 + fuzz_choose(&h->input) % 3; feeds > 0; feeds--) {
        const uint8_t choice = fuzz_choose(&h->input);
        size_t size = h->input.size - h->sent;

        size = size < h->capacity ? size : h->capacity;
        size = size < fuzz_size(choice) ? size : fuzz_size(choice);
        if (h->ended) {
            /* Bytes after a clean end are lost, which the verdict says unless it is given. */
            const bool late = h->ending == END_OF_INPUT && choice == 1 && c->input.size > 0;

            CHECK(unmux_feed(c, "?", late || h->ending != END_OF_INPUT));
            h->ending = late ? READ_FAILS : h->ending;
        } else if (size == 0) {
            end_feeding(h, choice);
        } else if (choice % 8 == 5 && c->input.size == 0 && !h->refused_feed) {
            NOTE("Lend %zu bytes at %zu", size, h->sent);
            c->input = (unmux_input){h->input.body + h->sent, size};
            h->sent += size;
        } else {
            if (choice % 8 == 7)
                c->buffer = h->buffers[c->buffer == h->buffers[0]];
            h->refused_feed = !feed(h, size);
            feed(h, 0);
        }
    }
}

static unmux_action pump(host *h, unmux_budget grant, bool limited)
{
    unmux_budget budget = h->grant = grant;

    if (!h->fed)
        lend_buffer(h);
    h->drained_before = drained(h);
    h->offered = 0;
    h->would_block = h->refused = false;
    NOTE("Pump, with a budget of %zu bytes and %zu frames", grant.bytes, grant.frames);
    const unmux_action action = unmux_pump(&h->connection, limited ? &budget : NULL);

    if (h->fed)
        h->would_block = !h->ended && !h->connection.decoder.error && budget.bytes > 0 &&
                         h->connection.input.size == 0;
    if (h->failed || action >= UNMUX_CLOSE_CLEAN)
        CHECK_EQ(action, reason_to_close(h));
    else
        CHECK_EQ(action, h->refused       ? UNMUX_WAIT_FOR_SINK
                         : h->would_block ? UNMUX_WAIT_FOR_INPUT
                                          : UNMUX_CALL_AGAIN);
    /* A read costs no frame, so it is tried while any bytes are left. */
    CHECK(action != UNMUX_CALL_AGAIN || budget.bytes == 0 ||
          (budget.frames == 0 && h->connection.input.size > 0));
    CHECK(action < UNMUX_CLOSE_CLEAN || h->failed || (!h->refused && !h->would_block));
    if (action == UNMUX_WAIT_FOR_INPUT && h->connection.line_sink)
        expect_lines_before(&h->lines, h->input.body + h->sent);
    if (limited) {
        CHECK_LE(drained(h) - h->drained_before, grant.bytes);
        CHECK_LE(budget.frames, grant.frames);
        CHECK_EQ(budget.bytes, grant.bytes - (drained(h) - h->drained_before));
        if (h->connection.line_sink)
            CHECK_LE(h->offered - (h->offered < 2 ? h->offered : 2), grant.frames - budget.frames);
        else if (!h->failed)
            CHECK_EQ(budget.frames, grant.frames - h->offered);
    }
    return action;
}

static unmux_action pump_as_chosen(host *h)
{
    if (!h->hostile)
        return pump(h, (unmux_budget){SIZE_MAX, SIZE_MAX}, false);
    const size_t bytes = fuzz_size(fuzz_choose(&h->input));
    const size_t frames = fuzz_size(fuzz_choose(&h->input) % 8);

    if (bytes % 8 == 6) {
        const unmux_action action =
            pump(h, (unmux_budget){frames % 2 * bytes, !(frames % 2)}, true);

        if (action >= UNMUX_CLOSE_CLEAN)
            return action;
    }
    return pump(h, (unmux_budget){bytes, frames}, true);
}

/* A connection that is fed says at once if it lacks a sink or a line buffer. */
static bool is_set_up(host *h)
{
    unmux_connection c = h->connection;
    const uint8_t choice = fuzz_choose(&h->input);
    const bool raw = c.decoder.mode == UNMUX_RAW; /* then there is no stderr */
    unmux_line_buffer *buffer = choice & 1 && !raw ? &c.lines.err : &c.lines.out;
    const bool whole = c.sink || (c.lines.out.capacity > 0 && (c.lines.err.capacity > 0 || raw));

    c.sink = NULL;
    if (whole && choice & 2)
        buffer->data = NULL;
    else if (whole)
        buffer->capacity = 0;
    CHECK_EQ(unmux_pump(&c, NULL), UNMUX_CLOSE_BAD_SETUP);
    CHECK(unmux_feed(&c, "?", 1) && c.input.size == 0);
    return whole;
}

/* Whether a prefix that was promised could outgrow a line buffer, and so stay in the text. */
static bool lacks_room_for_prefixes(const unmux_connection *c)
{
    const size_t least = c->lines.timestamps ? 36 : c->lines.details;
    const bool raw = c->decoder.mode == UNMUX_RAW;

    return c->lines.out.capacity < least || (!raw && c->lines.err.capacity < least);
}

static void expect_texts(void)
{
    static const char *const words[] = {"for input", "budget", "room",   "clean",
                                        "daemon",    "inside", "read",   "header",
                                        "failed",    "unset",  "unknown"};

    for (unsigned action = 0; action < sizeof words / sizeof *words; action++)
        CHECK(strstr(unmux_action_text((unmux_action)action), words[action]));
}

/* Serves one connection to its end. */
static void serve(host h, bool fed, size_t offers)
{
    const uint8_t *set = h.input.head.settings;
    unmux_connection *c = &h.connection;
    const uint64_t first_offset = c->decoder.offset;

    h.offers_left = offers;
    h.pieces.ref = &h.ref;
    for (int i = 0; i < 2; i++)
        h.buffers[i] = fuzz_alloc(h.capacity);
    h.fed = fed;
    c->read = fed ? NULL : read_some;
    c->context = &h;
    if (set[0] & 16) {
        c->sink = take_piece;
    } else {
        c->line_sink = take_line;
        open_lines(&h.lines, &c->lines, &h.input, &h.ref);
    }
    if (lacks_room_for_prefixes(c)) {
        CHECK_EQ(unmux_pump(c, NULL), UNMUX_CLOSE_BAD_SETUP);
        return;
    }
    if (fed) {
        c->buffer = h.buffers[1];
        c->capacity = h.capacity;
        if (!is_set_up(&h))
            return;
    }

    do
        if (fed)
            feed_as_chosen(&h);
    while (pump_as_chosen(&h) < UNMUX_CLOSE_CLEAN);
    h.closed = true;
    if (fed) {
        const size_t left = c->input.size;

        CHECK(unmux_feed(c, "?", 1) && c->input.size == left);
    }
    CHECK_EQ(pump_as_chosen(&h), reason_to_close(&h));
    if (h.failed)
        return;
    expect_verdict(&h.ref, &c->decoder, first_offset);
    if (c->line_sink)
        expect_no_more_lines(&h.lines);
    else
        CHECK_EQ(h.pieces.frame, h.ref.count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    host h = {.input = fuzz_parse_stream(data, size)};
    const uint8_t *set = h.input.head.settings;

    h.connection.decoder = fuzz_decoder(&h.input);
    h.ref = fuzz_reference(&h.input, &h.connection.decoder);
    h.hostile = set[0] & 4;
    h.ending = (ending)(set[0] >> 5 & 3);
    h.capacity = fuzz_capacity(&h.input, set[3]);
    serve(h, false, set[4] >= 128 ? set[4] - 128U : SIZE_MAX);
    if (set[4] >= 112 && set[4] < 128) {
        NOTE("The same stream is fed to a connection with no read function");
        serve(h, true, set[4] >= 120 ? set[4] - 120U : SIZE_MAX);
        if (h.input.size == 0)
            expect_texts();
    }
    return 0;
}
