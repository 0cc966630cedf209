#include "assembler.h"

#include <string.h>

/* The kernel expects a timestamp in each frame. No record has this one, and it is never shown. */
static const char no_stamp[] = "0000-00-00T00:00:00Z ";

static bool pass_line(void *context, const unmux_line *given)
{
    const assembler *a = context;
    unmux_line line = *given;
    const size_t size = line.text_size;

    /* Each part is printed as a line, so one that is only a line's end would add an empty line. */
    if (!line.first && size <= 2 && memcmp(line.text, &"\r\n"[2 - size], size) == 0)
        return true;
    if (line.line_prefix_size > 0 && line.line_prefix[0] == (uint8_t)no_stamp[0])
        line.line_prefix_size = 0;
    a->show(a->context, &line);
    return true;
}

/* Inside a TTY's line the daemon puts a timestamp before a fragment, or where a run ended in
 * mid-line. And before Docker 23, the `local` driver drops the newline that ends a long line. */
stamp_origin assembler_judge_stamp(const assembler *a, const record *r, bool spans_runs)
{
    const last_stamp *last = assembler_last(a, r->stream);

    if (r->stamp_size == 0)
        return FROM_CONTAINER;
    if (r->start == AT_BOUNDARY || !last->line_open)
        return FROM_DAEMON;
    if (last->text_size == 0) /* no record is empty */
        return FROM_CONTAINER;
    if (r->time == last->time && last->text_size >= FRAGMENT)
        return FROM_DAEMON;

    const bool is_long = last->line_long || last->text_size >= FRAGMENT;

    return spans_runs || a->restamps || is_long ? FROM_EITHER : FROM_CONTAINER;
}

static void remember_stamp(last_stamp *last, const record *r)
{
    last->line_long = last->line_open && last->time == r->time;
    memcpy(last->bytes, r->data, r->stamp_size);
    last->size = r->stamp_size;
    last->time = r->time;
    last->text_size = 0;
}

void assembler_add(assembler *a, const record *r, stamp_origin origin)
{
    last_stamp *last = &a->last[r->stream == UNMUX_STDERR];
    const size_t skipped = origin == FROM_DAEMON ? r->stamp_size : 0;
    const size_t text_size = r->size - skipped;

    if (origin == FROM_DAEMON)
        remember_stamp(last, r);

    uint8_t *const payload = a->frame + UNMUX_HEADER_SIZE;
    uint8_t *end = last->size > 0 ? mempcpy(payload, last->bytes, last->size)
                                  : mempcpy(payload, no_stamp, strlen(no_stamp));

    end = mempcpy(end, r->data + skipped, text_size);
    unmux_encode_header(a->frame, r->stream, (uint32_t)(end - payload));

    const bool is_too_old = a->since > 0 && last->size > 0 && last->time < a->since;

    if (text_size > 0 && !is_too_old)
        a->undrained = (unmux_input){a->frame, (size_t)(end - a->frame)};
    last->text_size += text_size;
    last->unfinished = !ends_line(r);
    last->line_open = last->unfinished;
    if (last->unfinished) {
        last->ending_size = text_size < sizeof last->ending ? text_size : sizeof last->ending;
        memcpy(last->ending, end - last->ending_size, last->ending_size);
    }
}

bool assembler_drain(assembler *a, unmux_budget *budget)
{
    if (a->undrained.size == 0)
        return true;
    if (!a->lines.out.data) {
        a->lines.out = (unmux_line_buffer){.data = a->out, .capacity = sizeof a->out};
        a->lines.err = (unmux_line_buffer){.data = a->err, .capacity = sizeof a->err};
        a->lines.timestamps = true;
        a->lines.split_stamps = !a->restamps;
    }
    unmux_drain_lines(&a->decoder, &a->undrained, budget, &a->lines, pass_line, a);
    return a->undrained.size == 0;
}

bool assembler_in_line(const assembler *a)
{
    return a->last[0].unfinished || a->last[1].unfinished;
}

void assembler_note_end(assembler *a)
{
    a->last[0].line_open = false;
    a->last[1].line_open = false;
}

void assembler_flush(assembler *a)
{
    unmux_flush_lines(&a->lines, pass_line, a);
}

void assembler_finish(assembler *a)
{
    unmux_finish_lines(&a->lines, pass_line, a);
    a->lines = (unmux_lines){0};
    memset(a->last, 0, sizeof a->last);
}
