#include "reference.h"

static unmux_error judge_header(const uint8_t *h, size_t size)
{
    if (size > 0 && h[0] > 3)
        return UNMUX_BAD_STREAM;
    for (size_t i = 1; i < 4 && i < size; i++)
        if (h[i] != 0)
            return UNMUX_BAD_PADDING;
    return size < 8 ? UNMUX_CUT_HEADER : UNMUX_OK;
}

ref_stream ref_decode_into(ref_frame *room, const uint8_t *wire, size_t size, unmux_mode mode,
                           uint32_t max_frame)
{
    const unmux_error start = judge_header(wire, size);
    ref_stream r = {.frames = room, .offset = size};

    r.raw = mode == UNMUX_RAW ||
            (mode == UNMUX_AUTO && (start == UNMUX_BAD_STREAM || start == UNMUX_BAD_PADDING));
    if (r.raw && size > 0)
        r.frames[r.count++] = (ref_frame){wire, size, size, 1};

    for (size_t at = 0; !r.raw && at < size && r.verdict == UNMUX_OK;) {
        const uint8_t *h = wire + at;

        r.verdict = judge_header(h, size - at);
        if (r.verdict == UNMUX_CUT_HEADER)
            break;
        const uint64_t length = r.verdict ? 0 : ((h[4] * 256ULL + h[5]) * 256 + h[6]) * 256 + h[7];
        if (max_frame != 0 && length > max_frame)
            r.verdict = UNMUX_TOO_LONG;
        if (r.verdict) {
            r.offset = at;
            break;
        }
        at += 8;
        if (length > size - at)
            r.verdict = UNMUX_CUT_PAYLOAD;
        const size_t present = r.verdict ? size - at : (size_t)length;
        if (present > 0 || length == 0)
            r.frames[r.count++] = (ref_frame){wire + at, present, length, h[0]};
        at += present;
    }
    return r;
}
