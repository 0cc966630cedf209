/* Lines equal the reference model's, whatever the reads, buffers, budgets, flushes and refusals.
 *
 * settings[0]         flags: see below, and line_oracle.h, which also reads [1] and [2]
 * settings[3]         from 248 up, almost 16 KiB of text is inserted at offset settings[4]
 * extras.settings[0]  if odd, the host moves the rest of a short read between calls
 * AGE_OF_BUFFER       is also added to an input's size, where the budget ends before the input does
 * AGE_OF_LINE         a raw line that has passed 48 KiB leaps to this length */
#include "fuzz/harness/line_oracle.h"

enum {
    ERRATIC = 4,  /* budgets and refusals are chosen */
    FLUSHES = 16, /* flushes are chosen */
    RUNS = 32,    /* a byte fe stands for SHORT_RUN bytes of text, and ff for LONG_RUN */
    NO_BUDGET = 64
};

enum {
    LONGEST_FRAGMENT = 49152,
    LONGEST_MOVE = 256,
    SHORT_RUN = 16384 - 8,
    LONG_RUN = LONGEST_FRAGMENT - 8,
    MAX_RUNS = 3,
    EDGE = 16,         /* of a run: only there are reads and budgets as chosen */
    JUDGED_FLUSHES = 4 /* each costs a pass of the model */
};

typedef struct checker {
    fuzz_input input;
    struct {
        size_t start;
        size_t end;
    } runs[MAX_RUNS];
    size_t run_count;
    fuzz_window spare; /* where the rest of a read is moved to */

    unmux_decoder decoder;
    unmux_mode mode; /* these two as they were at the start */
    uint64_t first_offset;
    unmux_lines lines;
    line_oracle oracle;
    unmux_input call; /* what the present drain was given */
    size_t at;        /* where that starts in the body */
    size_t reach;     /* how much of it the budget covers */
    size_t offered;   /* lines, in the present call */
    size_t flushes;
    unmux_stream last_offered;
    bool erratic;
    bool refused;
    bool owed; /* the last offer was refused, so the next is taken */
} checker;

static size_t add_run(checker *c, uint8_t *body, size_t at, uint8_t byte, size_t length)
{
    NOTE("%zu bytes of text are inserted at %zu", length, at);
    memset(body + at, byte, length);
    c->runs[c->run_count].start = at;
    c->runs[c->run_count].end = at + length;
    c->run_count++;
    return length;
}

/* Puts in the runs of text that the settings ask for. */
static void stretch_body(checker *c)
{
    const uint8_t *set = c->input.head.settings;
    const uint8_t *from = c->input.body;
    const size_t end = c->input.size;
    const size_t inserted_at = set[3] >= 248 ? set[4] % (end + 1) : SIZE_MAX;
    const bool has_marks = set[0] & RUNS && (memchr(from, 0xfe, end) || memchr(from, 0xff, end));
    size_t size = 0;

    if (inserted_at == SIZE_MAX && !has_marks)
        return;
    uint8_t *body = fuzz_scratch(end + MAX_RUNS * LONG_RUN);

    for (size_t i = 0; i <= end; i++) {
        const bool may_add = c->run_count < MAX_RUNS;

        if (may_add && has_marks && i < end && from[i] >= 0xfe) {
            size += add_run(c, body, size, '*', from[i] == 0xff ? LONG_RUN : SHORT_RUN);
            continue;
        }
        if (may_add && i == inserted_at) /* letters, which could be a key */
            size += add_run(c, body, size, 'a', SHORT_RUN);
        if (i < end)
            body[size++] = from[i];
    }
    c->input.body = body;
    c->input.size = size;
}

/* How far it is from c->at across the middle of a run, where small steps would show nothing new. */
static size_t to_edge_of_run(const checker *c)
{
    for (size_t i = 0; i < c->run_count; i++)
        if (c->at >= c->runs[i].start + EDGE && c->at < c->runs[i].end - EDGE)
            return c->runs[i].end - EDGE - c->at;
    return 0;
}

static bool next_read(checker *c, fuzz_reader *reader, unmux_input *in)
{
    const size_t size = to_edge_of_run(c);

    if (size == 0)
        return fuzz_read(reader, in);
    *in = (unmux_input){c->input.body + c->at, size};
    reader->at += size;
    return true;
}

/* A line that lies within one piece is not copied. In auto mode, the first bytes of the input may
 * come as a piece of their own. */
static void expect_no_copy(const checker *c, const unmux_line *line)
{
    const ref_line *want = &c->oracle.streams[line->stream == UNMUX_STDERR].line;
    const uint8_t *window = c->input.body + c->at;

    if (!want->contiguous || !want->end || want->start < window || want->end > window + c->reach)
        return;
    if (want->start > c->input.body || c->mode != UNMUX_AUTO || *want->start > 3)
        CHECK(line->last && line->prefix == c->call.data + (want->start - window));
}

/* The shortcut for a frame that is one line would go untested if it were not taken. It shows in the
 * decoder's offset, which it leaves until it is done. */
static void expect_shortcut(const checker *c, const unmux_line *line)
{
    const expected_lines *e = &c->oracle.streams[line->stream == UNMUX_STDERR];

    if (!e->line.contiguous || !e->line.end || e->ref.stream->raw)
        return;
    const ref_frame *f = &e->ref.stream->frames[e->ref.frame];
    const size_t header = (size_t)(f->payload - c->input.body) - UNMUX_HEADER_SIZE;
    const size_t prefix = e->line.prefix_size;

    if (e->line.start != f->payload || prefix + e->line.text_size != f->length ||
        header < c->at + (header == 0 && c->mode == UNMUX_AUTO) ||
        header + UNMUX_HEADER_SIZE + f->size > c->at + c->reach)
        return;
    if ((prefix > 0) == (c->lines.timestamps || c->lines.details) &&
        prefix <= c->lines.out.capacity && prefix <= c->lines.err.capacity)
        CHECK_LE(c->decoder.offset - c->first_offset, header);
}

static bool sink(void *context, const unmux_line *line)
{
    checker *c = context;
    const bool message = line->stream == UNMUX_DAEMON_ERROR;
    const bool refuse = c->erratic && !c->owed && fuzz_choose(&c->input) % 4 == 3;

    CHECK(!c->refused);
    if (c->call.size == 0)
        CHECK_LE(c->last_offered, line->stream); /* stdout's, and then stderr's */
    c->last_offered = line->stream;
    c->offered++;
    c->refused = refuse && !(message && line->text_size == 0);
    c->owed = c->refused;
    if (c->refused) {
        NOTE("  The sink pushes back");
        return false;
    }
    if (!message && c->call.size > 0) {
        expect_no_copy(c, line);
        expect_shortcut(c, line);
    }
    expect_line(&c->oracle, line);
    return !refuse;
}

static void start_call(checker *c, unmux_input in)
{
    c->call = in;
    c->offered = 0;
    c->last_offered = UNMUX_STDIN;
    c->refused = false;
}

static void flush(checker *c, bool after_a_read)
{
    NOTE("Flush");
    start_call(c, (unmux_input){NULL, 0});
    c->oracle.flushing = true;
    const bool done = unmux_flush_lines(&c->lines, sink, c);

    c->oracle.flushing = false;
    CHECK_EQ(done, !c->refused);
    if (done && after_a_read && c->flushes++ < JUDGED_FLUSHES) {
        const ref_stream so_far = ref_decode_into(fuzz_scratch(REF_ROOM(c->at)), c->input.body,
                                                  c->at, c->mode, c->decoder.max_frame);

        expect_flushed(&c->oracle, &so_far);
    }
}

static unmux_budget choose_budget(checker *c)
{
    if (!c->erratic)
        return (unmux_budget){SIZE_MAX, SIZE_MAX};
    const size_t least = to_edge_of_run(c);
    unmux_budget budget = fuzz_choose_budget(&c->input);

    budget.bytes = MAX(budget.bytes, least);
    NOTE("Budget: %zu bytes, %zu frames", budget.bytes, budget.frames);
    return budget;
}

static unmux_status drain(checker *c, unmux_input *in, unmux_budget grant)
{
    const bool unlimited = !c->erratic && c->input.head.settings[0] & NO_BUDGET;
    unmux_budget budget = grant;

    start_call(c, *in);
    c->reach = MIN(in->size, grant.bytes);
    const unmux_status status =
        unmux_drain_lines(&c->decoder, in, unlimited ? NULL : &budget, &c->lines, sink, c);
    const size_t used = c->call.size - in->size;

    CHECK(used <= c->call.size && (used == 0 || in->data == c->call.data + used));
    if (!unlimited) {
        CHECK_LE(used, grant.bytes);
        CHECK_LE(budget.frames, grant.frames);
        CHECK_EQ(budget.bytes, grant.bytes - used);
        CHECK_LE(c->offered, grant.frames - budget.frames);
    }
    CHECK_EQ(status, expected_status(c->decoder.error, c->refused, in->size));
    CHECK(status != UNMUX_YIELDED || budget.bytes == 0 || budget.frames == 0);
    c->at += used;
    return status;
}

/* Nothing past the budget is read, so the input can claim gigabytes that are not there. */
static unmux_status drain_with_backlog(checker *c, unmux_input *in, unmux_budget grant)
{
    const size_t backlog =
        grant.bytes < in->size ? fuzz_age_in_memory(&c->input, AGE_OF_BUFFER) : 0;

    in->size += backlog;
    const unmux_status status = drain(c, in, grant);

    in->size -= backlog;
    return status;
}

/* Past its longest fragment, more of a raw line changes only this count. Really sending gigabytes
 * would take a second. */
static void age_line(checker *c)
{
    if (c->lines.out.fragment_ <= LONGEST_FRAGMENT)
        return;
    const uint64_t age = fuzz_age(&c->input, AGE_OF_LINE);
    const size_t length = (size_t)MIN(age, SIZE_MAX);

    if (length > c->lines.out.fragment_) {
        NOTE("The line goes on, to %zu bytes", length);
        c->lines.out.fragment_ = length;
    }
}

static void move_rest(checker *c, unmux_input *in)
{
    if (c->input.extras.settings[0] % 2 && in->size > 0 && in->size <= LONGEST_MOVE)
        in->data = fuzz_show(c->spare, c->input.body + c->at, in->size);
}

static void drain_read(checker *c, unmux_input in)
{
    const size_t end = c->at + in.size;
    unmux_status status;

    if (c->erratic) { /* a spent budget, and no input, are harmless */
        drain(c, &in, end % 2 ? (unmux_budget){0, 1} : (unmux_budget){SIZE_MAX, 0});
        drain(c, &(unmux_input){NULL, 0}, (unmux_budget){1, 1});
    }
    do {
        status = drain_with_backlog(c, &in, choose_budget(c));
        age_line(c);
        move_rest(c, &in);
        if (c->input.head.settings[0] & FLUSHES && fuzz_choose(&c->input) % 4 != 2)
            flush(c, status == UNMUX_NEED_INPUT);
    } while (status == UNMUX_YIELDED || status == UNMUX_BLOCKED);
    c->at = end;
    if (status == UNMUX_NEED_INPUT)
        expect_lines_before(&c->oracle, c->input.body + end);
}

static void finish(checker *c)
{
    static unmux_lines unused;

    NOTE("Finish");
    do {
        start_call(c, (unmux_input){NULL, 0});
        const bool done = unmux_finish_lines(&c->lines, sink, c);

        CHECK_EQ(done, !c->refused);
    } while (c->refused);
    expect_no_more_lines(&c->oracle);
    CHECK(unmux_finish_lines(&c->lines, sink, c) && unmux_flush_lines(&c->lines, sink, c));
    CHECK(unmux_flush_lines(&unused, sink, c) && unmux_finish_lines(&unused, sink, c));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    checker c = {.input = fuzz_parse_stream(data, size)};

    if (!c.input.full_read)
        stretch_body(&c);
    c.erratic = c.input.head.settings[0] & ERRATIC;
    c.decoder = fuzz_decoder(&c.input);
    c.mode = c.decoder.mode;
    c.first_offset = c.decoder.offset;
    const ref_stream ref = fuzz_reference(&c.input, &c.decoder);
    fuzz_reader reader = fuzz_open(&c.input);

    c.spare = fuzz_open_window(LONGEST_MOVE);
    open_lines(&c.oracle, &c.lines, &c.input, &ref, 0);
    /* One read after an error shows that it is sticky. */
    for (unmux_input in; next_read(&c, &reader, &in);) {
        const bool failed = c.decoder.error;

        drain_read(&c, in);
        if (failed)
            break;
    }
    finish(&c);
    expect_verdict(&ref, &c.decoder, c.first_offset);
    return 0;
}
