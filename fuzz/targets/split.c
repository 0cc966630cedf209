/* Every path of the split equals the reference, and stays inside its buffers.
 *
 * settings[0], [1]    the capacities
 * settings[2]         their alignments
 * settings[3]         if odd, the outputs are merged
 * settings[4]         from 248 up, the body is repeated until it is longer than any stride
 * extras.settings[0]  if 3 modulo 4, the host empties both outputs after every read
 * AGE_OF_BUFFER       each output already holds this many bytes */
#include "fuzz/harness/harness.h"
#include "unmux_split.h"

enum {
    STRETCHED = 20000,
    MARGIN = 32 /* the most that an output is shifted by */
};

typedef struct expected {
    unmux_decoder start;
    ref_stream ref;
    unmux_output bytes[2];  /* stdout and stderr */
    size_t *written_before; /* for each frame, the output that precedes it */
    bool merged;
} expected;

typedef struct checked_output {
    unmux_output output;
    size_t age;    /* bytes that it held at the start, and always keeps */
    size_t margin; /* canary bytes before the new ones, which set the alignment */
    const unmux_output *expected;
    size_t emptied;
} checked_output;

static const uint8_t canary[MARGIN + 1] = "\xa5the split must not write here!\xa5";

static expected expect(const fuzz_input *input)
{
    expected e = {.start = fuzz_decoder(input), .merged = input->head.settings[3] & 1};

    e.ref = fuzz_reference(input, &e.start);
    e.written_before = fuzz_scratch(e.ref.count * sizeof(size_t));
    for (int i = 0; i < 2; i++)
        e.bytes[i].data = fuzz_scratch(input->size);
    for (size_t i = 0; i < e.ref.count; i++) {
        const ref_frame *f = &e.ref.frames[i];
        unmux_output *to = &e.bytes[f->stream == UNMUX_STDERR && !e.merged];

        e.written_before[i] = e.bytes[0].size + e.bytes[1].size;
        if (f->stream != UNMUX_DAEMON_ERROR && f->size > 0) {
            memcpy(to->data + to->size, f->payload, f->size);
            to->size += f->size;
        }
    }
    return e;
}

static checked_output open_output(const fuzz_input *input, uint8_t setting, size_t margin,
                                  const unmux_output *whole)
{
    const size_t capacity = fuzz_capacity(input, setting);
    const size_t age = fuzz_age_in_memory(input, AGE_OF_BUFFER);

    if (capacity == 1 && margin == 1 && whole->size == 0) /* an unused output may be left zeroed */
        return (checked_output){.expected = whole};
    uint8_t *block = fuzz_alloc_enlarged(margin + capacity, age);

    memcpy(block + age, canary, margin);
    return (checked_output){.output = {block + margin, age, age + capacity},
                            .age = age,
                            .margin = margin,
                            .expected = whole};
}

static size_t written(const checked_output *c)
{
    return c->emptied + c->output.size - c->age;
}

static void empty(checked_output *c)
{
    CHECK_LE(c->output.size, c->output.capacity);
    CHECK_LE(c->age, c->output.size);
    CHECK_LE(written(c), c->expected->size);
    if (c->output.data)
        CHECK_BYTES(c->output.data + c->age, c->expected->data + c->emptied,
                    c->output.size - c->age);
    c->emptied = written(c);
    c->output.size = c->age;
}

static void close_output(checked_output *c)
{
    empty(c);
    CHECK_EQ(c->emptied, c->expected->size);
    if (c->output.data)
        CHECK_BYTES(c->output.data + c->age - c->margin, canary, c->margin);
}

/* From the end of a header to the end of its payload, the decoder describes that frame. */
static void expect_frame(fuzz_oracle *o, const unmux_decoder *d, const uint8_t *reached)
{
    for (; !o->ref->raw && o->frame < o->ref->count; o->frame++) {
        const ref_frame *f = &o->ref->frames[o->frame];

        if (reached > f->payload + f->size)
            continue;
        if (reached >= f->payload && !d->error) {
            CHECK_EQ(d->stream, f->stream);
            CHECK_EQ(d->remaining, f->length - (size_t)(reached - f->payload));
        }
        return;
    }
}

static void try_path(fuzz_input input, const expected *e, unmux_path path)
{
    const uint8_t *set = input.head.settings;
    checked_output out = open_output(&input, set[0], set[2] % MARGIN, &e->bytes[0]);
    checked_output err = open_output(&input, set[1], set[2] / 8, &e->bytes[1]);
    unmux_splitter s = {
        .out = &out.output, .err = e->merged ? &out.output : &err.output, .path = path};
    unmux_decoder d = e->start;
    fuzz_reader reader = fuzz_open(&input);
    fuzz_oracle messages = {.ref = &e->ref};
    fuzz_oracle frames = {.ref = &e->ref};

    NOTE("Split: %s path, capacities %zu and %zu, shifted by %zu and %zu, %s",
         path == UNMUX_PORTABLE ? "portable" : "AVX2", out.output.capacity, err.output.capacity,
         out.margin, err.margin, e->merged ? "merged" : "separate");
    for (unmux_input in; fuzz_read(&reader, &in);) {
        unmux_status status;

        do {
            status = unmux_split(&d, &in, &s);
            expect_frame(&frames, &d, input.body + reader.at - in.size);
            if (status == UNMUX_BLOCKED) {
                checked_output *full =
                    out.output.size < out.output.capacity || !out.output.data ? &err : &out;

                CHECK_EQ(full->output.size, full->output.capacity);
                empty(full);
            } else if (status == UNMUX_MESSAGE) {
                CHECK(skip_to_message(&messages));
                CHECK_EQ(written(&out) + written(&err), e->written_before[messages.frame]);
                expect_piece(&messages, &s.message, s.message.size);
            }
        } while (status == UNMUX_BLOCKED || status == UNMUX_MESSAGE);
        CHECK_EQ(status, d.error ? UNMUX_FAILED : UNMUX_NEED_INPUT);
        CHECK(d.error || in.size == 0);
        if (input.extras.settings[0] % 4 == 3) {
            empty(&out);
            empty(&err);
        }
    }
    CHECK(!skip_to_message(&messages));
    expect_verdict(&e->ref, &d, e->start.offset);
    close_output(&out);
    close_output(&err);
}

static void stretch(fuzz_input *input)
{
    uint8_t *body = memcpy(fuzz_scratch(STRETCHED), input->body, input->size);

    NOTE("The body's %zu bytes are repeated, to make %d", input->size, STRETCHED);
    for (size_t done = input->size; done < STRETCHED; done *= 2)
        memcpy(body + done, body, MIN(done, STRETCHED - done));
    input->body = body;
    input->size = STRETCHED;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static int paths;
    fuzz_input input = fuzz_parse_stream(data, size);

    if (paths == 0) /* asking is slow */
        paths = 1 + (int)unmux_fastest_path();
    if (input.head.settings[4] >= 248 && input.size > 0 && input.size < STRETCHED)
        stretch(&input);

    const expected e = expect(&input);
    for (int path = 0; path < paths; path++)
        try_path(input, &e, (unmux_path)path);
    return 0;
}
