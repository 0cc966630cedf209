#include "judge.h"

#include <signal.h>

const char *const fault_names[] = {
    [FAULT_NONE] = "",
    [FAULT_TIME] = "over the time limit",
    [FAULT_MEMORY] = "over the memory limit",
    [FAULT_CRASH] = "crashes",
    [FAULT_FALSE_ERROR] = "rejects good input",
    [FAULT_WRONG_OUTPUT] = "wrong output",
    [FAULT_LOST_OUTPUT] = "loses output",
    [FAULT_NO_ERROR] = "reports no error",
};

shape shape_of(const input *in)
{
    const ref_stream ref = frames_of(in);

    if (ref.raw)
        return SHAPE_TTY;
    for (size_t i = 0; i < ref.count; i++)
        if (ref.frames[i].stream == UNMUX_DAEMON_ERROR)
            return SHAPE_DAEMON_ERROR;
    switch (ref.verdict) {
    case UNMUX_OK:
        return SHAPE_CLEAN;
    case UNMUX_BAD_STREAM:
        return SHAPE_BAD_STREAM;
    case UNMUX_BAD_PADDING:
        return SHAPE_BAD_PADDING;
    default:
        return in->wire.size < 4 ? SHAPE_UNCLEAR : SHAPE_TRUNCATED;
    }
}

static void expect(const decoder *d, trial *t)
{
    const ref_stream ref = frames_of(&t->in);
    bool owed = true;

    t->payloads[0].size = t->payloads[1].size = t->owed[0] = t->owed[1] = 0;
    for (size_t i = 0; i < ref.count; i++) {
        const ref_frame *frame = &ref.frames[i];
        const int output = frame->stream == UNMUX_STDERR && !d->merged;

        owed &= frame->stream != UNMUX_DAEMON_ERROR && frame->size == frame->length;
        if (frame->stream != UNMUX_DAEMON_ERROR)
            append(&t->payloads[output], frame->payload, frame->size);
        if (owed)
            t->owed[output] += frame->size;
    }
}

size_t shared_start(const bytes *a, const bytes *b)
{
    size_t size = 0;

    while (size < a->size && size < b->size && a->data[size] == b->data[size])
        size++;
    return size;
}

/* How much of `wanted` is found in order, among other bytes. */
static size_t found_among(const bytes *wanted, const bytes *got)
{
    size_t found = 0;

    for (size_t i = 0; i < got->size && found < wanted->size; i++)
        found += got->data[i] == wanted->data[found];
    return found;
}

static fault judge_output(const trial *t, int output)
{
    const bytes *wanted = &t->payloads[output], *got = &t->run.output[output];

    /* The decoder's own message may come anywhere, since its payloads may be buffered. */
    if (output == 1 && deserves_error(t))
        return found_among(wanted, got) < t->owed[output] ? FAULT_LOST_OUTPUT : FAULT_NONE;
    if (shared_start(wanted, got) < got->size)
        return FAULT_WRONG_OUTPUT;
    return got->size < t->owed[output] ? FAULT_LOST_OUTPUT : FAULT_NONE;
}

static fault judge(const decoder *d, const trial *t)
{
    const int status = t->run.status;

    if (t->run.peak > d->memory)
        return FAULT_MEMORY;
    if (t->run.timed_out)
        return FAULT_TIME;
    if (status > 128 && status < 128 + NSIG)
        return FAULT_CRASH;
    if (status != 0 && !deserves_error(t))
        return FAULT_FALSE_ERROR;
    for (int i = 0; i < 2; i++)
        if (t->output_faults[i])
            return t->output_faults[i];
    return status == 0 && deserves_error(t) ? FAULT_NO_ERROR : FAULT_NONE;
}

void try_decoder(const decoder *d, trial *t)
{
    t->shape = shape_of(&t->in);
    expect(d, t);
    run_decoder(d, &t->in, &t->run);
    for (int i = 0; i < 2; i++)
        t->output_faults[i] = judge_output(t, i);
    t->fault = judge(d, t);
}
