#include "harness.h"

/* Says where the next read cuts the stream. */
static void explain_read(fuzz_reader *r, size_t size)
{
    const size_t enough = UNMUX_HEADER_SIZE + 1; /* for the reference to give one frame's length */
    const size_t end = r->at + size;
    ref_frame room[2];
    ref_stream last;

    for (;; r->header += UNMUX_HEADER_SIZE + (size_t)room->length) {
        const size_t left = end - r->header;
        const unmux_mode mode = r->header > 0 ? UNMUX_FRAMED : fuzz_mode(r->input);

        last = ref_decode_into(room, r->input->body + r->header, MIN(left, enough), mode, 0);
        if (last.raw || last.count == 0 || room->length > left - UNMUX_HEADER_SIZE)
            break;
    }
    fprintf(stderr, "Read at offset %zu, size %zu", r->at, size);
    if (last.verdict == UNMUX_CUT_HEADER)
        fuzz_note(": cuts the header at offset %zu after %zu of its 8 bytes", r->header,
                  end - r->header);
    else
        fuzz_note("%s", last.verdict == UNMUX_CUT_PAYLOAD ? ": cuts a payload" : "");
}

fuzz_reader fuzz_open(fuzz_input *input)
{
    return (fuzz_reader){.input = input, .window = fuzz_open_window(input->size)};
}

bool fuzz_read(fuzz_reader *r, unmux_input *in)
{
    const size_t wanted = fuzz_size(fuzz_choose(r->input));
    size_t size = MIN(wanted, r->input->size - r->at);

    if (r->input->full_read)
        size = MIN(size, r->input->full_read);
    if (fuzz_explaining && size > 0)
        explain_read(r, size);
    *in = (unmux_input){fuzz_show(r->window, r->input->body + r->at, size), size};
    r->at += size;
    return size > 0;
}
