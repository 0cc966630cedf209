#include "shrink.h"

enum {
    SMALL = 64,
    PATIENCE = 4 /* failed tries with one size of span, before a smaller one is tried */
};

/* Which cuts, frames or bytes to leave out, counted through the whole input. */
typedef struct span {
    size_t start, size;
    size_t seen;
} span;

/* Each copies the input without the span, and counts in `seen` what it could have left out. */
typedef void reduction(input *to, const input *from, span *s);

static bool drops_next(span *s)
{
    const size_t index = s->seen++;

    return index >= s->start && index - s->start < s->size;
}

static void without_cuts(input *to, const input *from, span *s)
{
    copy_input(to, from);
    for (size_t i = 0; i < to->cuts.size; i++)
        if (to->cuts.data[i] && drops_next(s))
            to->cuts.data[i] = false;
}

static void without_frames(input *to, const input *from, span *s)
{
    const ref_stream ref = frames_of(from);
    size_t at = 0;

    for (size_t i = 0; i < ref.count && !ref.raw; i++) {
        const size_t size = UNMUX_HEADER_SIZE + ref.frames[i].size;

        if (!drops_next(s))
            add_range(to, from, at, size);
        at += size;
    }
    add_range(to, from, at, from->wire.size - at);
}

/* A payload keeps its last byte, since an empty frame is a case of its own. */
static void without_bytes(input *to, const input *from, span *s)
{
    const ref_stream ref = frames_of(from);
    const size_t header_size = ref.raw ? 0 : UNMUX_HEADER_SIZE;
    size_t at = 0;

    for (size_t i = 0; i < ref.count; i++) {
        const size_t header = to->wire.size;
        uint64_t length = ref.frames[i].length;
        bool cut = false; /* one before a dropped byte moves to the next */

        add_range(to, from, at, header_size);
        at += header_size;
        for (size_t left = ref.frames[i].size; left > 0; left--, at++) {
            cut |= from->cuts.data[at];
            if (left > 1 && drops_next(s)) {
                length--;
                continue;
            }
            add_range(to, from, at, 1);
            if (cut)
                cut_at(to, to->wire.size - 1);
            cut = false;
        }
        if (!ref.raw)
            set_length(to, header, (uint32_t)length);
    }
    add_range(to, from, at, from->wire.size - at);
}

/* Returns how many things the reduction could leave out of `from`. */
static size_t reduce(reduction *how, input *to, const input *from, size_t start, size_t size)
{
    span s = {start, size, 0};

    clear_input(to);
    how(to, from, &s);
    return s.seen;
}

static bool fails_alike(const decoder *d, trial *t, const trial *model)
{
    if (shape_of(&t->in) != model->shape)
        return false;
    try_decoder(d, t);
    return t->fault == model->fault;
}

void shrink(const decoder *d, trial *t)
{
    static reduction *const steps[] = {without_cuts, without_frames, without_bytes, without_cuts};
    static trial next;
    static input best;
    const double deadline = now() + (double)d->seconds;

    if (t->fault == FAULT_TIME && t->in.wire.size <= SMALL)
        return; /* each step would cost the whole limit again */
    copy_input(&best, &t->in);
    for (size_t step = 0; step < sizeof steps / sizeof *steps; step++) {
        size_t size = reduce(steps[step], &next.in, &best, 0, 0);

        for (; size > 0; size = size == 1 ? 0 : (size + 1) / 2)
            for (size_t misses = 0; misses < PATIENCE && now() < deadline;) {
                if (reduce(steps[step], &next.in, &best, misses * size, size) <= misses * size)
                    break;
                if (fails_alike(d, &next, t))
                    copy_input(&best, &next.in);
                else
                    misses++;
            }
    }

    /* At the edge of a stack or a limit, an input may fail only now and then. */
    if (best.wire.size == t->in.wire.size && count_cuts(&best) == count_cuts(&t->in))
        return;
    copy_input(&next.in, &best);
    if (fails_alike(d, &next, t))
        swap_trials(t, &next);
}
