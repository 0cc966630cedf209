/* The `decode` target for a user's decoder. It takes the same inputs, but only their reads and
 * stream count, since modes, limits and pieces are the kernel's own. */
#include "adapter.h"
#include "fuzz/harness/harness.h"

enum {
    OUTPUTS = 3
};

/* A decoder may hold back a frame that is cut short, and may stop at a daemon's message. */
typedef struct output {
    uint8_t *expected;
    size_t size, delivered;
    size_t in_whole_frames, before_message;
} output;

static const char *const names[OUTPUTS] = {"stdout", "stderr", "daemon error"};
static output outputs[OUTPUTS];
static fuzz_reader reader;
static bool anything_may_follow;

static int output_of(int stream)
{
    return stream > 0 ? stream - 1 : 0;
}

/* Returns whether there is a daemon's message. */
static bool expect(const ref_stream *ref, size_t size)
{
    bool message = false;

    for (int i = 0; i < OUTPUTS; i++)
        outputs[i] = (output){.expected = fuzz_scratch(size)};
    for (const ref_frame *f = ref->frames; f < ref->frames + ref->count; f++) {
        output *o = &outputs[output_of(f->stream)];

        memcpy(o->expected + o->size, f->payload, f->size);
        o->size += f->size;
        message |= f->stream == UNMUX_DAEMON_ERROR;
        if (f->size == f->length) {
            o->in_whole_frames = o->size;
            o->before_message = message ? o->before_message : o->size;
        }
    }
    return message;
}

static size_t source(const uint8_t **data)
{
    unmux_input in;

    fuzz_read(&reader, &in);
    *data = in.data;
    return in.size;
}

static void sink(int stream, const void *data, size_t size)
{
    NOTE("  output: stream %d, size %zu", stream, size);
    if (anything_may_follow && (stream < 0 || stream > UNMUX_DAEMON_ERROR))
        return;
    CHECK_LE(stream, UNMUX_DAEMON_ERROR);
    output *o = &outputs[output_of(stream)];
    const size_t left = o->size - o->delivered, judged = size < left ? size : left;

    CHECK_BYTES(data, o->expected + o->delivered, judged);
    if (!anything_may_follow)
        CHECK_LE(size, left);
    o->delivered += judged;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_parse_stream(data, size);
    const ref_stream ref = fuzz_reference(&input, &(unmux_decoder){0});
    const bool message = expect(&ref, input.size), well_formed = ref.verdict == UNMUX_OK;

    input.head.mode = UNMUX_FRAMED;
    reader = fuzz_open(&input);
    anything_may_follow = !well_formed && !adapter_is_strict;
    const bool succeeded = adapter_decode(source, sink);

    fuzz_count_decoded(reader.at < ref.offset ? reader.at : ref.offset);
    NOTE("The decoder %s", succeeded ? "succeeded" : "reported an error");
    for (int i = 0; i < OUTPUTS; i++) {
        const output *o = &outputs[i];
        const bool may_stop = !succeeded || i == output_of(UNMUX_DAEMON_ERROR);
        const size_t due = may_stop ? o->before_message : o->in_whole_frames;

        NOTE("  %s: %zu bytes", names[i], o->delivered);
        if (o->delivered < due)
            CHECK_EQ(o->delivered, due);
    }
    if (well_formed ? !message : adapter_is_strict)
        CHECK_EQ(succeeded, well_formed);
    return 0;
}
