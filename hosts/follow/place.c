#include "place.h"

#include "since.h"
#include "unmux_time.h"

/* A line can be logged after one with a later time: each stream is stamped before it is written,
 * and the clock may have been set back. */
#define OVERLAP (60 * SECOND)

static stream_place *stream_of(place *p, const unmux_line *line)
{
    return &p->streams[line->stream == UNMUX_STDERR];
}

log_range place_resume(place *p)
{
    int64_t since = p->last - OVERLAP;

    if (p->wanted.tail != ALL_LINES && !p->tail_taken) {
        p->tailed_at = wall_clock();
        p->tail_taken = p->wanted.tail == 0;
        return p->wanted;
    }
    for (stream_place *s = p->streams; s < p->streams + 2; s++) {
        s->received = (mark){0};
        s->behind = s->shown.ordinal > 0;
        if (s->unfinished && s->unfinished < since)
            since = s->unfinished;
    }
    if (p->wanted.tail == 0 && !p->last)
        since = p->tailed_at;
    return (log_range){ALL_LINES, since > p->wanted.since ? since : p->wanted.since};
}

static void receive(mark *m, const unmux_line *line)
{
    if (line->first) {
        int64_t time = m->time;

        unmux_parse_time(line->prefix, line->prefix_size, &time);
        *m = (mark){.time = time, .ordinal = time == m->time ? m->ordinal + 1 : 1};
    }
    for (size_t i = 0; i < line->text_size; i++)
        m->hash = (m->hash + line->text[i]) * UINT64_C(0x100000001b3);
    m->size += line->text_size;
    m->whole = line->text_size > 0 && line->text[line->text_size - 1] == '\n';
}

/* For a stream that is behind: how many bytes at the end of this line are new. */
static size_t catch_up(stream_place *s, const unmux_line *line)
{
    const mark *shown = &s->shown, *at = &s->received;

    if (at->time > s->newest) { /* the marked line is before this request, or was rotated away */
        s->behind = false;
        return line->text_size;
    }
    if (at->time != shown->time || at->ordinal < shown->ordinal || at->size < shown->size)
        return 0;
    if (shown->whole) {
        /* The ordinal is too low if a tail began among lines with one time: the text must match. */
        s->behind = !at->whole || at->hash != shown->hash;
        return 0;
    }
    s->behind = at->size == shown->size && !line->last;
    return (size_t)(at->size - shown->size);
}

/* A stream of which the tail had nothing has no mark, so it goes by the other's. An unfinished line
 * is not received where it stands in the log, and then only its time can tell. */
static bool before_tail(const place *p, const stream_place *other, int64_t time)
{
    return time < p->tailed_at && other->behind && (other->shown.whole || time < other->shown.time);
}

bool place_advance(place *p, unmux_line *line)
{
    stream_place *s = stream_of(p, line), *other = &p->streams[s == p->streams];

    receive(&s->received, line);
    if (s->behind) {
        const size_t size = catch_up(s, line);

        if (size == 0)
            return false;
        line->text += line->text_size - size;
        line->text_size = size;
        line->first = s->received.size == size;
    } else if (!s->shown.ordinal && before_tail(p, other, s->received.time)) {
        return false;
    }
    s->shown = s->received;
    s->newest = s->shown.time > s->newest ? s->shown.time : s->newest;
    s->unfinished = s->shown.whole ? 0 : s->shown.time;
    p->last = s->shown.time;
    p->tail_taken = true;
    return true;
}

void place_put_back(place *p, const unmux_line *line)
{
    stream_place *s = stream_of(p, line);
    int64_t time;

    if (unmux_parse_time(line->line_prefix, line->line_prefix_size, &time) &&
        (!s->unfinished || time < s->unfinished))
        s->unfinished = time;
}

void place_settle(place *p)
{
    p->tail_taken = true;
}
