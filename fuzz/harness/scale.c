/* Makes the stream that an input with a scale stands for. */
#include "corpus/gen.h"
#include "harness.h"

enum {
    HEADER = UNMUX_HEADER_SIZE,
    MOST_FILLS = 1024 /* of any buffer by a scaled stream, so that no input is slow */
};

static uint8_t *add(uint8_t *to, const uint8_t *from, size_t size)
{
    return (uint8_t *)memcpy(to, from, size) + size;
}

static uint8_t *add_backlog(uint8_t *to, size_t size, uint32_t choice)
{
    static const gen_workload workloads[] = {GEN_LOGS, GEN_TINY,    GEN_EMPTY,      GEN_BULK,
                                             GEN_HUGE, GEN_STAMPED, GEN_LONG_LINES, GEN_TTY};
    const gen_workload workload = workloads[choice % 8];

    if (size == 0)
        return to;
    NOTE("Scale: first comes `unmux-gen %s --size %zu --seed %u`", gen_workloads[workload].name,
         size, (unsigned)(choice / 8));
    return to + gen_fill(to, workload, size, choice / 8);
}

static uint8_t *add_copies(uint8_t *to, size_t room, const uint8_t *from, size_t size)
{
    if (size == 0 || room < size)
        return to;
    const size_t total = room - room % size;

    NOTE("Scale: %zu copies of the body's first %zu bytes come before it", total / size, size);
    memcpy(to, from, size);
    for (size_t done = size; done < total; done *= 2)
        memcpy(to + done, to, MIN(done, total - done));
    return to + total;
}

/* The new text goes before the last byte, so that a line keeps its prefix and its newline. */
static uint8_t *add_long_frame(uint8_t *to, const ref_frame *f, size_t length)
{
    NOTE("Scale: a frame of %zu bytes is lengthened to %zu", f->size, length);
    gen_fill(to, GEN_HUGE, HEADER + length, 0);
    to[0] = (uint8_t)f->stream;
    if (f->size > 0) {
        memcpy(to + HEADER, f->payload, f->size - 1);
        to[HEADER + length - 1] = f->payload[f->size - 1];
    }
    return to + HEADER + length;
}

/* Copies a payload with letters after each `=`, for as long as `values` lasts. */
static uint8_t *add_padded(uint8_t *to, const ref_frame *f, size_t padding, size_t *values)
{
    for (size_t i = 0; i < f->size; i++) {
        *to++ = f->payload[i];
        if (f->payload[i] == '=' && *values > 0) {
            to = (uint8_t *)memset(to, 'v', padding) + padding;
            --*values;
        }
    }
    return to;
}

/* Prefixes that were alike stay alike, and those that differed now differ far from their start. */
static void pad_details(fuzz_input *input)
{
    const uint8_t *bytes = input->extras.padding;
    const size_t padding = MIN(bytes[0] + 256U * (bytes[1] + 256U * bytes[2]), SCALE_MOST_PADDING);

    if (padding == 0)
        return;
    const ref_stream ref = ref_decode_into(fuzz_scratch(REF_ROOM(input->size)), input->body,
                                           input->size, fuzz_mode(input), 0);
    uint8_t *const stream = fuzz_scratch(input->size + SCALE_PADDED * padding);
    uint8_t *to = stream;
    const uint8_t *rest = input->body;
    size_t values = SCALE_PADDED;

    NOTE("Scale: %zu letters follow each of the first %d equals signs", padding, SCALE_PADDED);
    for (const ref_frame *f = ref.frames; f < ref.frames + ref.count; f++) {
        uint8_t *payload = add(to, rest, (size_t)(f->payload - rest));

        to = add_padded(payload, f, padding, &values);
        rest = f->payload + f->size;
        const uint64_t length = f->length + (size_t)(to - payload) - f->size;

        for (int i = 0; i < 4 && !ref.raw; i++)
            payload[-1 - i] = (uint8_t)(length >> 8 * i);
    }
    to = add(to, rest, (size_t)(input->body + input->size - rest));
    input->body = stream;
    input->size = (size_t)(to - stream);
}

static void expand(fuzz_input *input, const uint32_t *numbers)
{
    const size_t backlog = MIN(numbers[SCALE_BACKLOG], SCALE_MOST);
    const size_t copies = MIN(numbers[SCALE_COPIES], SCALE_MOST - backlog);
    const size_t length = MIN(numbers[SCALE_LENGTH], SCALE_MOST - backlog - copies);
    const uint8_t *rest = input->body;
    const uint8_t *end = rest + input->size;
    const ref_stream ref =
        ref_decode_into(fuzz_scratch(REF_ROOM(input->size)), rest, input->size, UNMUX_FRAMED, 0);
    const ref_frame *frames = ref.frames;
    size_t whole = ref.count;

    if (whole > 0 && frames[whole - 1].size < frames[whole - 1].length)
        whole--;
    /* A body with no whole frame may be a terminal's, so all of it is copied. */
    const uint8_t *copied = whole > 0 ? frames[whole - 1].payload + frames[whole - 1].size : end;
    const ref_frame *f = whole > 0 ? &frames[numbers[SCALE_FRAME] % whole] : NULL;
    uint8_t *const stream = fuzz_scratch(backlog + copies + length + input->size);
    uint8_t *to = add_backlog(stream, backlog, numbers[SCALE_WORKLOAD]);

    to = add_copies(to, copies, rest, (size_t)(copied - rest));
    if (f && length > f->size) {
        to = add(to, rest, (size_t)(f->payload - HEADER - rest));
        to = add_long_frame(to, f, length);
        rest = f->payload + f->size;
    }
    input->body = stream;
    input->size = (size_t)(add(to, rest, (size_t)(end - rest)) - stream);
}

fuzz_input fuzz_parse_stream(const uint8_t *data, size_t size)
{
    if (!scale_starts(data, size))
        return fuzz_parse(data, size);
    const fuzz_scale scale = scale_load(data);
    fuzz_input input = fuzz_parse(data + SCALE_SIZE, size - SCALE_SIZE);

    pad_details(&input);
    expand(&input, scale.numbers);
    input.full_read = scale.numbers[SCALE_READ];
    if (input.full_read <= input.size / MOST_FILLS || input.full_read > input.size + 1)
        input.full_read = input.size + 1;
    NOTE("Scale: a full read is %zu bytes", input.full_read);
    return input;
}

size_t fuzz_capacity(const fuzz_input *input, uint8_t setting)
{
    if (input->full_read)
        return setting % 2 ? fuzz_size(setting) + input->size / MOST_FILLS : input->full_read;
    return setting ? fuzz_size(setting) : input->size + 1;
}
