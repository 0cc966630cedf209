/* The pump delivers what the reference finds, says truly what to do next, and keeps to its budget,
 * whatever the reads, feeds, buffers, refusals and failures.
 *
 * settings[0]         flags: see below, and line_oracle.h, which also reads [1] and [2]
 * settings[3]         the size of the read buffer
 * settings[4]         from 128 up, the sink fails after that many offers less 128. From 112 to 127,
 *                     a second connection is fed the same stream, and from 120 its sink fails
 * extras.settings[0]  the host's habits, below
 * extras.settings[1]  with PILES_UP, how many more feeds come between two calls of the pump
 * extras.settings[2]  if odd, the host's two buffers are the halves of one block
 * extras.settings[3]  with NO_CAPACITY, the capacity that the last feed exceeds by one
 * AGE_OF_BUFFER       enlarges each buffer, and a feed may start this far into it */
#include "fuzz/harness/line_oracle.h"
#include "unmux_pump.h"

enum {
    ERRATIC = 4,      /* budgets, waits and refusals are chosen */
    PIECE_SINK = 16,  /* in place of a line sink */
    INPUT_END_AT = 5, /* two bits from this one are an input_end */
    SETS_FLAG = 128   /* a sink of pieces fails by setting sink_failed */
};

/* Habits. */
enum {
    ONLY_FEEDS = 1,
    EMPTY_FEEDS = 2,   /* before each thing that it does */
    PILES_UP = 4,      /* its buffer holds the whole stream */
    ENDS_LATE = 8,     /* it goes on for a while after losing bytes */
    FEEDS_LATE = 16,   /* right after a clean end */
    DROPS_BUFFER = 32, /* once the input has ended */
    SETS_BOTH_SINKS = 64,
    TRIES_BAD_SETUP = 128 /* even if it reads */
};

enum {
    LONGEST_TIMESTAMP = 36, /* with its space */
    CALLBACK_SIZE = 16384   /* the most that libcurl brings at once */
};

typedef enum input_end {
    END_OF_INPUT,
    READ_FAILS,
    NO_BUFFER,
    NO_CAPACITY
} input_end;

typedef struct host {
    fuzz_input input;
    unsigned habits;
    bool erratic;
    bool fed;
    input_end end;

    unmux_connection connection;
    uint8_t *buffers[2];
    size_t capacity;
    size_t age;           /* the part of the capacity that enlarges it */
    fuzz_window callback; /* holds the bytes that are being fed */
    fuzz_window loan;     /* holds those that are lent */

    ref_stream ref;
    fuzz_oracle pieces;
    line_oracle lines;

    size_t sent;
    size_t offers_left; /* before the sink fails */
    bool refused_feed;  /* the last was, so the next bytes must be fed and not lent */
    bool lost_bytes;    /* the last feed was refused, and the host has given up on it */
    bool owed_input;    /* the last read was put off, so the next is not */
    bool owed_room;     /* the same for the sink */
    bool ended;
    bool pumped_since_end;
    bool failed;
    bool closed;

    /* Of the present call. */
    unmux_budget grant;
    size_t drained_before;
    size_t offered;
    bool would_block;
    bool refused;
} host;

static size_t drained(const host *h)
{
    return h->sent - h->connection.input.size;
}

static uint8_t *other_buffer(const host *h)
{
    return h->connection.buffer == h->buffers[0] ? h->buffers[1] : h->buffers[0];
}

/* ---- Sinks ---- */

/* Decides whether the sink fails, pushes back or takes what it is offered. */
static void consider(host *h, bool may_refuse)
{
    CHECK(!h->closed && !h->failed && !h->would_block && !h->refused);
    h->offered++;
    h->failed = h->offers_left-- == 0;
    h->owed_room = h->erratic && !h->owed_room && may_refuse && fuzz_choose(&h->input) % 4 == 3;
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
    if (h->failed && h->input.head.settings[0] & SETS_FLAG)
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

/* ---- A host that lets the pump read ---- */

static ptrdiff_t read_some(void *context, uint8_t *buffer, size_t size)
{
    host *h = context;
    const uint8_t choice = fuzz_choose(&h->input);
    const size_t unsent = h->input.size - h->sent;

    CHECK(!h->ended && !h->closed && !h->failed && !h->would_block && !h->refused);
    CHECK(buffer == h->connection.buffer && h->connection.input.size == 0 && size > 0);
    CHECK_LE(size, h->connection.capacity);
    CHECK_LE(size, h->grant.bytes - (drained(h) - h->drained_before));
    h->owed_input = h->erratic && !h->owed_input && choice % 4 == 1;
    h->would_block = h->owed_input || (unsent == 0 && h->end >= NO_BUFFER);
    if (h->would_block)
        return UNMUX_WOULD_BLOCK;
    const size_t arrived = fuzz_size(choice);
    const size_t got = MIN(MIN(unsent, size), arrived);

    NOTE("  Read %zu of %zu bytes at %zu", got, size, h->sent);
    memcpy(buffer, h->input.body + h->sent, got);
    h->sent += got;
    h->ended = got == 0;
    if (h->ended && h->end == READ_FAILS)
        return -1 - choice - (ptrdiff_t)h->age; /* any negative number but one is an error */
    return (ptrdiff_t)got;
}

/* While nothing is left over, the host may lend another buffer, or none. */
static void change_buffer(host *h)
{
    unmux_connection *c = &h->connection;
    const bool spent = h->sent == h->input.size;

    if (c->input.size > 0)
        return;
    c->buffer = spent && h->end == NO_BUFFER ? NULL : other_buffer(h);
    c->capacity = spent && h->end == NO_CAPACITY ? 0 : h->capacity;
}

/* ---- A host that feeds it ---- */

/* An empty feed changes nothing, and needs no buffer. */
static void feed_nothing(host *h)
{
    unmux_connection *c = &h->connection;
    uint8_t *const buffer = c->buffer;
    const size_t left = c->input.size;

    NOTE("An empty feed");
    if (left == 0)
        c->buffer = NULL;
    CHECK(unmux_feed(c, NULL, 0));
    CHECK_EQ(c->input.size, left);
    c->buffer = buffer;
}

/* Feeds the next bytes, which must be taken if they fit behind what is left. */
static bool feed(host *h, size_t size)
{
    unmux_connection *c = &h->connection;
    const unmux_input before = c->input;
    const uint8_t *end = before.size > 0 ? before.data + before.size : c->buffer;
    const uint8_t *next = h->input.body + h->sent;
    const bool dropped = size == 0 || c->decoder.error;
    const bool fits = (uintptr_t)end - (uintptr_t)c->buffer <= c->capacity - size;
    const bool taken = unmux_feed(c, size > 0 ? fuzz_show(h->callback, next, size) : next, size);
    const size_t added = taken && !dropped ? size : 0;

    NOTE("Feed %zu bytes at %zu: %s", size, h->sent, taken ? "taken" : "refused");
    CHECK_EQ(taken, dropped || fits);
    CHECK_EQ(c->input.size, before.size + added);
    CHECK(c->input.size == 0 || c->input.data + c->input.size == end + added);
    h->sent += added;
    return taken;
}

/* Points the input at the next bytes. In an enlarged buffer they lie where a long pile of feeds
 * would have left them. */
static void lend(host *h, size_t size)
{
    unmux_connection *c = &h->connection;
    const uint8_t *next = h->input.body + h->sent;

    NOTE("Lend %zu bytes at %zu", size, h->sent);
    c->input.data =
        h->age ? memcpy(c->buffer + h->age, next, size) : fuzz_show(h->loan, next, size);
    c->input.size = size;
    h->sent += size;
}

static void end_feeding(host *h, uint8_t choice)
{
    unmux_connection *c = &h->connection;

    /* A byte that was refused is lost, whatever the host says. */
    unmux_feed_end(c, h->end != READ_FAILS || h->lost_bytes);
    unmux_feed_end(c, h->end != END_OF_INPUT);
    h->ended = true;
    if (choice & 2) /* nothing is read after the end */
        c->read = read_some;
    if (h->habits & DROPS_BUFFER)
        c->buffer = NULL;
}

/* The whole stream has been fed. */
static void run_out(host *h, uint8_t choice)
{
    static const uint8_t too_much[UINT8_MAX + 1];
    unmux_connection *c = &h->connection;
    const bool ends_late = h->habits & ENDS_LATE;

    NOTE("The feeding ends, in way %d", h->end);
    c->capacity = h->end == NO_CAPACITY ? h->input.extras.settings[3] : 1;
    if (h->end == NO_BUFFER)
        c->buffer = NULL;
    if (h->end >= NO_BUFFER)
        CHECK(unmux_feed(c, too_much, h->end == NO_CAPACITY ? c->capacity + 1 : 1));
    if (h->end == READ_FAILS && (choice % 2 || ends_late) && c->input.size > 0)
        h->lost_bytes = !unmux_feed(c, "?", 1);
    if (!h->lost_bytes || !ends_late)
        end_feeding(h, choice);
}

/* Bytes after a clean end are lost, and the verdict says so unless it has been reached. */
static void feed_after_the_end(host *h, uint8_t choice)
{
    unmux_connection *c = &h->connection;
    const bool while_draining = choice == 1 && c->input.size > 0;
    const bool at_once = h->habits & FEEDS_LATE && !h->pumped_since_end;

    if (h->end == END_OF_INPUT && (while_draining || at_once))
        h->end = READ_FAILS;
    CHECK(unmux_feed(c, "?", h->end != END_OF_INPUT));
}

static void take_step(host *h, uint8_t choice)
{
    unmux_connection *c = &h->connection;
    const size_t most = h->habits & PILES_UP ? CALLBACK_SIZE : SIZE_MAX;
    const size_t room = MIN(most, h->capacity - h->age);
    const size_t arrived = fuzz_size(choice);
    const size_t size = MIN(MIN(arrived, room), h->input.size - h->sent);

    if (h->habits & EMPTY_FEEDS)
        feed_nothing(h);
    if (h->ended) {
        feed_after_the_end(h, choice);
    } else if (h->lost_bytes) {
        if (choice % 2 == 0 || c->input.size == 0)
            end_feeding(h, choice);
    } else if (size == 0) {
        run_out(h, choice);
    } else if (choice % 8 == 5 && c->input.size == 0 && !h->refused_feed) {
        lend(h, size);
    } else {
        if (choice % 8 == 7)
            c->buffer = other_buffer(h);
        h->refused_feed = !feed(h, size);
        feed(h, 0);
    }
}

/* What callbacks may do between two calls of the pump. */
static void feed_as_chosen(host *h)
{
    const int steps = 1 + fuzz_choose(&h->input) % 3;
    int more = h->habits & PILES_UP ? h->input.extras.settings[1] : 0;

    for (; more > 0 && h->sent < h->input.size && !h->refused_feed; more--)
        take_step(h, fuzz_choose(&h->input));
    for (int i = 0; i < steps; i++)
        take_step(h, fuzz_choose(&h->input));
}

/* ---- What the pump must say ---- */

static unmux_action reason_to_close(const host *h)
{
    const bool cut = h->ref.verdict == UNMUX_CUT_HEADER || h->ref.verdict == UNMUX_CUT_PAYLOAD;
    fuzz_oracle messages = {.ref = &h->ref};

    if (h->failed)
        return UNMUX_CLOSE_SINK_FAILED;
    if (h->ref.verdict != UNMUX_OK && !cut)
        return UNMUX_CLOSE_MALFORMED;
    if (h->end >= NO_BUFFER && h->fed)
        return UNMUX_CLOSE_BAD_SETUP;
    if (h->end != END_OF_INPUT)
        return UNMUX_CLOSE_READ_ERROR;
    if (cut)
        return UNMUX_CLOSE_TRUNCATED;
    return skip_to_message(&messages) ? UNMUX_CLOSE_DAEMON_ERROR : UNMUX_CLOSE_CLEAN;
}

static unmux_action reason_to_return(const host *h)
{
    if (h->refused)
        return UNMUX_WAIT_FOR_SINK;
    return h->would_block ? UNMUX_WAIT_FOR_INPUT : UNMUX_CALL_AGAIN;
}

static void expect_action(host *h, unmux_action action, unmux_budget left)
{
    const unmux_connection *c = &h->connection;

    if (h->fed)
        h->would_block = !h->ended && !c->decoder.error && left.bytes > 0 && c->input.size == 0;
    if (h->failed || action >= UNMUX_CLOSE_CLEAN)
        CHECK_EQ(action, reason_to_close(h));
    else
        CHECK_EQ(action, reason_to_return(h));

    /* A read costs no frame, so it is tried while any bytes are left. */
    if (action == UNMUX_CALL_AGAIN)
        CHECK(left.bytes == 0 || (left.frames == 0 && c->input.size > 0));
    if (action >= UNMUX_CLOSE_CLEAN && !h->failed)
        CHECK(!h->refused && !h->would_block);
    if (action == UNMUX_WAIT_FOR_INPUT && c->line_sink)
        expect_lines_before(&h->lines, h->input.body + h->sent);
}

static void expect_charges(const host *h, unmux_budget left)
{
    const size_t bytes = drained(h) - h->drained_before;
    const size_t free_lines = MIN(h->offered, 2); /* the last of each stream */

    CHECK_LE(bytes, h->grant.bytes);
    CHECK_LE(left.frames, h->grant.frames);
    CHECK_EQ(left.bytes, h->grant.bytes - bytes);
    if (h->connection.line_sink)
        CHECK_LE(h->offered - free_lines, h->grant.frames - left.frames);
    else if (!h->failed)
        CHECK_EQ(left.frames, h->grant.frames - h->offered);
}

static unmux_action pump(host *h, unmux_budget grant)
{
    unmux_budget budget = grant;

    if (!h->fed)
        change_buffer(h);
    h->grant = grant;
    h->drained_before = drained(h);
    h->offered = 0;
    h->would_block = false;
    h->refused = false;
    h->pumped_since_end = h->ended;
    NOTE("Pump, with a budget of %zu bytes and %zu frames", grant.bytes, grant.frames);
    const unmux_action action = unmux_pump(&h->connection, h->erratic ? &budget : NULL);

    expect_action(h, action, budget);
    if (h->erratic)
        expect_charges(h, budget);
    return action;
}

static unmux_action pump_as_chosen(host *h)
{
    if (!h->erratic)
        return pump(h, (unmux_budget){SIZE_MAX, SIZE_MAX});
    const unmux_budget grant = fuzz_choose_budget(&h->input);

    if (grant.bytes % 8 == 6) { /* first, a budget that is already spent */
        const unmux_budget no_frames = {grant.bytes, 0};
        const unmux_budget no_bytes = {0, 1};
        const unmux_action action = pump(h, grant.frames % 2 ? no_frames : no_bytes);

        if (action >= UNMUX_CLOSE_CLEAN)
            return action;
    }
    return pump(h, grant);
}

static void expect_texts(void)
{
    static const char *const words[] = {"for input", "budget", "room",   "clean",
                                        "daemon",    "inside", "read",   "header",
                                        "failed",    "unset",  "unknown"};

    for (unsigned action = 0; action < sizeof words / sizeof *words; action++)
        CHECK(strstr(unmux_action_text((unmux_action)action), words[action]));
}

/* ---- Setups ---- */

static bool line_buffers_hold(const unmux_connection *c, size_t size)
{
    const bool has_stderr = c->decoder.mode != UNMUX_RAW;

    return c->lines.out.capacity >= size && (!has_stderr || c->lines.err.capacity >= size);
}

static size_t least_line_capacity(const host *h)
{
    const unmux_connection *c = &h->connection;

    if (c->lines.timestamps)
        return LONGEST_TIMESTAMP;
    return c->line_sink && (c->lines.details || h->fed);
}

/* It is a copy, so that the connection itself can still be served. */
static void expect_bad_setup(unmux_connection c)
{
    CHECK_EQ(unmux_pump(&c, NULL), UNMUX_CLOSE_BAD_SETUP);
    CHECK_EQ(unmux_pump(&c, NULL), UNMUX_CLOSE_BAD_SETUP);
    if (!c.read)
        CHECK(unmux_feed(&c, "?", 1) && c.input.size == 0);
}

/* Takes away the sink, or a part of a line buffer. */
static void try_bad_setup(host *h)
{
    unmux_connection c = h->connection;
    const uint8_t choice = fuzz_choose(&h->input);
    const bool has_stderr = c.decoder.mode != UNMUX_RAW;
    unmux_line_buffer *buffer = choice & 1 && has_stderr ? &c.lines.err : &c.lines.out;
    const size_t needed = least_line_capacity(h);

    if (!c.line_sink)
        c.sink = NULL;
    else if (choice & 2 || needed == 0)
        *buffer = (unmux_line_buffer){.capacity = buffer->capacity + 1};
    else
        buffer->capacity = needed - 1;
    expect_bad_setup(c);
}

static void make_buffers(host *h)
{
    if (h->input.extras.settings[2] % 2 && h->age == 0) {
        h->buffers[0] = fuzz_alloc(2 * h->capacity);
        h->buffers[1] = h->buffers[0] + h->capacity;
    } else {
        h->buffers[0] = fuzz_alloc_enlarged(h->capacity - h->age, h->age);
        h->buffers[1] = fuzz_alloc_enlarged(h->capacity - h->age, h->age);
    }
}

static void set_up(host *h)
{
    unmux_connection *c = &h->connection;

    h->pieces.ref = &h->ref;
    make_buffers(h);
    c->context = h;
    if (h->input.head.settings[0] & PIECE_SINK) {
        c->sink = take_piece;
    } else {
        c->sink = h->habits & SETS_BOTH_SINKS ? take_piece : NULL;
        c->line_sink = take_line;
        open_lines(&h->lines, &c->lines, &h->input, &h->ref, 0);
    }
    if (h->fed) {
        h->callback = fuzz_open_window(h->input.size);
        h->loan = fuzz_open_window(h->input.size);
        c->buffer = h->buffers[1];
        c->capacity = h->capacity;
    } else {
        c->read = read_some;
    }
}

/* Serves one connection to its end. */
static void serve(host h, bool fed, size_t offers)
{
    unmux_connection *c = &h.connection;
    const uint64_t first_offset = c->decoder.offset;

    h.fed = fed;
    h.offers_left = offers;
    set_up(&h);
    if (!line_buffers_hold(c, least_line_capacity(&h))) {
        expect_bad_setup(*c);
        NOTE("The pump refuses those line buffers, so the host enlarges them");
        open_lines(&h.lines, &c->lines, &h.input, &h.ref, least_line_capacity(&h));
    }
    if (fed || h.habits & TRIES_BAD_SETUP)
        try_bad_setup(&h);

    do {
        if (fed)
            feed_as_chosen(&h);
    } while (pump_as_chosen(&h) < UNMUX_CLOSE_CLEAN);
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
    h.habits = h.input.extras.settings[0];
    h.erratic = set[0] & ERRATIC;
    h.end = (input_end)(set[0] >> INPUT_END_AT & 3);
    h.age = fuzz_age_in_memory(&h.input, AGE_OF_BUFFER);
    h.capacity = h.age + (h.habits & PILES_UP ? h.input.size + 1 : fuzz_capacity(&h.input, set[3]));
    if (h.habits || h.age)
        NOTE("Host: habits %#x, a buffer of %zu bytes", h.habits, h.capacity);

    serve(h, h.habits & ONLY_FEEDS, set[4] >= 128 ? set[4] - 128U : SIZE_MAX);
    if (set[4] >= 112 && set[4] < 128) {
        NOTE("The same stream is fed to a connection with no read function");
        serve(h, true, set[4] >= 120 ? set[4] - 120U : SIZE_MAX);
        if (h.input.size == 0)
            expect_texts();
    }
    return 0;
}
