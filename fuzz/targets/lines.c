/* Lines equal the reference model's, whatever the reads, buffers, budgets and refusals.
 * settings[0]: bit 0 timestamps, bit 1 details, bit 2 chosen budgets and refusals. [1], [2]: the
 * capacities. [3]: from 248 up, almost 16 KiB of text is inserted at offset settings[4]. */
#include "fuzz/harness/harness.h"
#include "tests/reference_lines.h"
#include "unmux_lines.h"

enum {
    INSERTED = 16384 - 8
};

typedef struct expected {
    ref_lines ref;
    size_t line, done;
    bool open;
    size_t capacity;
} expected;

typedef struct checker {
    fuzz_input input;
    expected streams[2];
    fuzz_oracle messages;
    unmux_input whole; /* the read, if there is only one and nothing else cuts pieces */
    size_t offered;
    bool hostile, refused;
} checker;

static void expect_line(const checker *c, expected *e, const unmux_line *line)
{
    CHECK(e->line < e->ref.count);
    const ref_line *want = &e->ref.lines[e->line];

    CHECK(line->first == !e->open);
    CHECK(line->prefix_size == (line->first ? want->prefix_size : 0));
    CHECK(line->prefix_size == 0 || memcmp(line->prefix, want->prefix, line->prefix_size) == 0);
    CHECK(line->text == line->prefix + line->prefix_size);
    CHECK(line->text_size <= want->text_size - e->done);
    CHECK(memcmp(line->text, want->text + e->done, line->text_size) == 0);
    if (want->prefix_size + want->text_size + want->longest_repeat <= e->capacity)
        CHECK(line->first && line->last);
    if (c->whole.size > 0 && want->fragments == 1 && want->text_size > 0 &&
        want->text[want->text_size - 1] == '\n')
        CHECK((uintptr_t)line->text - (uintptr_t)c->whole.data < c->whole.size);

    e->done += line->text_size;
    e->open = !line->last;
    if (line->last) {
        CHECK(e->done == want->text_size);
        e->line++;
        e->done = 0;
    }
}

static void skip_to_message(fuzz_oracle *o)
{
    while (o->frame < o->ref->count && o->ref->frames[o->frame].stream != UNMUX_DAEMON_ERROR)
        o->frame++;
}

static bool sink(void *context, const unmux_line *line)
{
    checker *c = context;
    const bool message = line->stream == UNMUX_DAEMON_ERROR;
    const bool refuse = c->hostile && !c->refused && fuzz_choose(&c->input) % 4 == 3;

    c->offered++;
    c->refused = refuse && !(message && line->text_size == 0);
    if (c->refused)
        return false;
    if (message) {
        const unmux_piece piece = {line->text, line->text_size, line->stream, line->first,
                                   line->last};

        skip_to_message(&c->messages);
        expect_piece(&c->messages, &piece, piece.size);
    } else {
        CHECK(line->stream != UNMUX_STDIN);
        expect_line(c, &c->streams[line->stream == UNMUX_STDERR], line);
    }
    return !refuse;
}

static void drain_read(checker *c, unmux_decoder *d, unmux_input in, unmux_lines *lines)
{
    unmux_status status;

    do {
        const unmux_budget grant = {c->hostile ? fuzz_size(fuzz_choose(&c->input)) : SIZE_MAX,
                                    c->hostile ? fuzz_size(fuzz_choose(&c->input) % 8) : SIZE_MAX};
        unmux_budget budget = grant;
        const size_t unread = in.size;

        c->offered = 0;
        status = unmux_drain_lines(d, &in, &budget, lines, sink, c);
        CHECK(unread - in.size <= grant.bytes && c->offered <= grant.frames - budget.frames);
        CHECK((status == UNMUX_BLOCKED) == (c->offered > 0 && c->refused));
        CHECK(status != UNMUX_YIELDED || budget.bytes == 0 || budget.frames == 0);
    } while (status == UNMUX_YIELDED || status == UNMUX_BLOCKED);
    CHECK(d->error ? status == UNMUX_FAILED : in.size == 0);
}

static uint8_t *insert_text(fuzz_input *input)
{
    const size_t at = input->head.settings[4] % (input->size + 1);
    uint8_t *body = malloc(input->size + INSERTED);

    CHECK(body);
    memcpy(body, input->body, at);
    memset(body + at, 'a', INSERTED);
    memcpy(body + at + INSERTED, input->body + at, input->size - at);
    input->body = body;
    input->size += INSERTED;
    return body;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    checker c = {.input = fuzz_parse(data, size)};
    const uint8_t *set = c.input.head.settings;
    uint8_t *longer = set[3] >= 248 ? insert_text(&c.input) : NULL;
    unmux_decoder d = fuzz_decoder(&c.input);
    const uint64_t first_offset = d.offset;
    const ref_stream ref = fuzz_reference(&c.input, &d);
    unmux_lines lines = {.timestamps = set[0] & 1, .details = set[0] & 2};
    unmux_line_buffer *buffers[] = {&lines.out, &lines.err};
    fuzz_reader reader = fuzz_open(&c.input);

    c.hostile = set[0] & 4;
    c.messages.ref = &ref;
    for (int i = 0; i < 2; i++) {
        const size_t capacity = set[1 + i] ? fuzz_size(set[1 + i]) - 1 : c.input.size;
        const ref_prefixes prefixes = {lines.timestamps, lines.details, capacity};

        *buffers[i] = (unmux_line_buffer){.data = fuzz_alloc(capacity), .capacity = capacity};
        c.streams[i] = (expected){.ref = ref_split_lines(&ref, i, prefixes), .capacity = capacity};
    }
    for (unmux_input in; fuzz_read(&reader, &in);) {
        if (in.size == c.input.size && !c.hostile && !(ref.raw && d.mode == UNMUX_AUTO))
            c.whole = in;
        drain_read(&c, &d, in, &lines);
    }
    while (!unmux_finish_lines(&lines, sink, &c))
        CHECK(c.refused);

    skip_to_message(&c.messages);
    CHECK(c.messages.frame == ref.count);
    expect_verdict(&ref, &d, first_offset);
    for (int i = 0; i < 2; i++) {
        CHECK(c.streams[i].line == c.streams[i].ref.count);
        free(c.streams[i].ref.lines);
        free(c.streams[i].ref.text);
        fuzz_free(buffers[i]->data, buffers[i]->capacity);
    }
    free(longer);
    return 0;
}
