/* Every path of the split equals the plain decoder, and stays inside its buffers.
 * settings[0], [1]: the capacities. [2]: their alignments. [3]: if odd, the outputs are merged.
 * [4]: from 248 up, the body is repeated until it is longer than any of the split's strides. */
#include "fuzz/harness/harness.h"
#include "unmux_split.h"

enum {
    CANARY = 0xa5,
    STRETCHED = 20000
};

/* What the plain decoder gives: 0 is stdout, 1 stderr and 2 the daemon's messages. */
typedef struct expected {
    unmux_output bytes[3];
    size_t *written_before; /* for each message, the output that precedes it */
    size_t messages;
    unmux_decoder decoder;
} expected;

typedef struct checked_output {
    unmux_output output;
    size_t margin; /* canary bytes in front, which set the alignment */
    const unmux_output *expected;
    size_t emptied;
} checked_output;

static expected decode_plainly(const fuzz_input *input, bool merged)
{
    expected e = {.written_before = malloc((input->size / 8 + 1) * sizeof(size_t)),
                  .decoder = fuzz_decoder(input)};
    unmux_input in = {input->body, input->size};

    for (int i = 0; i < 3; i++)
        e.bytes[i].data = malloc(input->size + 1);
    for (unmux_piece p; unmux_next(&e.decoder, &in, &p);) {
        const bool message = p.stream == UNMUX_DAEMON_ERROR;
        unmux_output *to = &e.bytes[message ? 2 : p.stream == UNMUX_STDERR && !merged];

        if (message)
            e.written_before[e.messages++] = e.bytes[0].size + e.bytes[1].size;
        memcpy(to->data + to->size, p.data, p.size);
        to->size += p.size;
    }
    return e;
}

static void expect_bytes(const unmux_output *whole, size_t *at, const uint8_t *data, size_t size)
{
    CHECK(size <= whole->size - *at && memcmp(data, whole->data + *at, size) == 0);
    *at += size;
}

static checked_output open_output(size_t capacity, size_t margin, const unmux_output *whole)
{
    uint8_t *block = fuzz_alloc(margin + capacity);

    memset(block, CANARY, margin);
    return (checked_output){{block + margin, 0, capacity}, margin, whole, 0};
}

static bool empty_if_full(checked_output *c)
{
    CHECK(c->output.size <= c->output.capacity);
    if (c->output.size < c->output.capacity)
        return false;
    expect_bytes(c->expected, &c->emptied, c->output.data, c->output.size);
    c->output.size = 0;
    return true;
}

static void close_output(checked_output *c)
{
    uint8_t *block = c->output.data - c->margin;

    expect_bytes(c->expected, &c->emptied, c->output.data, c->output.size);
    CHECK(c->emptied == c->expected->size);
    for (size_t i = 0; i < c->margin; i++)
        CHECK(block[i] == CANARY);
    fuzz_free(block, c->margin + c->output.capacity);
}

static void try_path(fuzz_input input, const expected *e, unmux_path path, bool merged)
{
    const uint8_t *set = input.head.settings;
    checked_output out =
        open_output(set[0] ? fuzz_size(set[0]) : input.size + 1, set[2] % 32, &e->bytes[0]);
    checked_output err =
        open_output(set[1] ? fuzz_size(set[1]) : input.size + 1, set[2] / 8, &e->bytes[1]);
    unmux_splitter s = {
        .out = &out.output, .err = merged ? &out.output : &err.output, .path = path};
    unmux_decoder d = fuzz_decoder(&input);
    fuzz_reader reader = fuzz_open(&input);
    size_t messages = 0, message_bytes = 0;

    for (unmux_input in; fuzz_read(&reader, &in);) {
        unmux_status status;

        while ((status = unmux_split(&d, &in, &s)) == UNMUX_BLOCKED || status == UNMUX_MESSAGE) {
            if (status == UNMUX_BLOCKED) {
                CHECK(empty_if_full(&out) || empty_if_full(&err));
                continue;
            }
            messages += s.message.first;
            CHECK(messages > 0 && messages <= e->messages);
            CHECK(e->written_before[messages - 1] ==
                  out.emptied + out.output.size + err.emptied + err.output.size);
            expect_bytes(&e->bytes[2], &message_bytes, s.message.data, s.message.size);
        }
        CHECK(d.error ? status == UNMUX_FAILED : status == UNMUX_NEED_INPUT && in.size == 0);
    }
    CHECK(messages == e->messages && message_bytes == e->bytes[2].size);
    CHECK(unmux_finish(&d) == unmux_finish(&e->decoder) && d.offset == e->decoder.offset);
    close_output(&out);
    close_output(&err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t stretched[STRETCHED];
    static int paths;
    fuzz_input input = fuzz_parse(data, size);
    const bool merged = input.head.settings[3] & 1;

    if (paths == 0)
        paths = 1 + (int)unmux_fastest_path();
    if (input.head.settings[4] >= 248 && input.size > 0 && input.size < STRETCHED) {
        for (size_t at = 0; at < STRETCHED; at += input.size)
            memcpy(stretched + at, input.body,
                   input.size < STRETCHED - at ? input.size : STRETCHED - at);
        input.body = stretched;
        input.size = STRETCHED;
    }

    const expected e = decode_plainly(&input, merged);
    for (int path = 0; path < paths; path++)
        try_path(input, &e, (unmux_path)path, merged);
    for (int i = 0; i < 3; i++)
        free(e.bytes[i].data);
    free(e.written_before);
    return 0;
}
