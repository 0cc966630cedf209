#include "rank.h"

enum {
    LONGEST_USUAL = 50000, /* json-file can triple a fragment of 16 KiB, and then adds prefixes */
    LONGEST_CREDIBLE = 1 << 22
};

const char *const severity_names[] = {[SEVERITY_NONE] = "",
                                      [SEVERITY_LOW] = "low",
                                      [SEVERITY_MEDIUM] = "medium",
                                      [SEVERITY_HIGH] = "high"};

const char *const sent_names[] = {[SENT_NO] = "no", [SENT_RARELY] = "rarely", [SENT_YES] = "yes"};

severity severity_of(const trial *t)
{
    if (!t->fault)
        return SEVERITY_NONE;
    if (!deserves_error(t))
        return SEVERITY_HIGH;
    return t->fault == FAULT_NO_ERROR ? SEVERITY_LOW : SEVERITY_MEDIUM;
}

static origin origin_of_frame(const ref_frame *frame)
{
    if (frame->size < frame->length && frame->length > LONGEST_CREDIBLE)
        return (origin){SENT_NO, "a false length, which no known daemon sends"};
    if (frame->stream == UNMUX_STDIN)
        return (origin){SENT_NO, "a frame of stream 0, which no known daemon sends"};
    if (frame->length == 0)
        return (origin){SENT_RARELY, "an empty frame, which older daemons send"};
    if (frame->length > LONGEST_USUAL)
        return (origin){SENT_RARELY, "a long frame, which only some log drivers send"};
    return (origin){.sent = SENT_YES};
}

origin origin_of(const trial *t)
{
    static const origin of_shape[] = {
        [SHAPE_CLEAN] = {SENT_YES, "good input, which real daemons send"},
        [SHAPE_TTY] = {SENT_YES, "TTY output, which real daemons send"},
        [SHAPE_TRUNCATED] = {SENT_YES, "a cut stream, which a real daemon leaves when it dies"},
        [SHAPE_DAEMON_ERROR] = {SENT_YES, "a daemon's error, which real daemons send"},
        [SHAPE_BAD_STREAM] = {SENT_NO, "a damaged header, which no known daemon sends"},
        [SHAPE_BAD_PADDING] = {SENT_NO, "a damaged header, which no known daemon sends"}};
    const ref_stream ref = frames_of(&t->in);
    origin rarest = of_shape[t->shape];

    for (size_t i = 0; i < ref.count && !ref.raw; i++) {
        const origin next = origin_of_frame(&ref.frames[i]);

        if (next.sent < rarest.sent)
            rarest = next;
    }
    return rarest;
}
