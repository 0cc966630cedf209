#include "place.h"

#include "since.h"
#include "unmux_time.h"

/* Each stream is stamped before it is written, so a record can follow a slightly later one. */
#define DISORDER (5 * SECOND)

enum {
    FIRST_TAIL = 16,
    GROWTH = 4,
    LONGEST_TAIL = 1 << 24 /* any longer stands for the whole log */
};

static void extend(mark *m, const record_part *part)
{
    uint64_t hash = m->hash;

    for (size_t i = 0; i < part->wire.size; i++)
        hash = (hash + part->wire.data[i]) * UINT64_C(0x100000001b3);
    m->hash = hash;
    m->size += part->wire.size;
    if (part->last && !m->key)
        m->key = hash | 1;
}

/* The header has passed, so the hash starts with what it said. */
static mark begin(const place *p, const record_part *part)
{
    const uint64_t header = (uint64_t)p->scanner.decoder.remaining << 8 | p->scanner.decoder.stream;

    return (mark){.time = part->time, .hash = header, .key = part->last};
}

/* The start of a tail's first record is too little to know it by, and has not been shown. */
bool place_is_marked(const place *p)
{
    return p->older.time && (p->older.key || p->settled);
}

log_range place_resume(place *p, unmux_mode mode)
{
    const bool marked = place_is_marked(p), first = !p->asked_at;

    p->scanner = (record_scanner){.decoder.mode = mode};
    p->candidate = (mark){0};
    p->lines = 0;
    p->search = FOUND;
    if (first)
        p->asked_at = wall_clock();
    if (!marked) {
        p->older = p->newer = (mark){0};
        if (first || (!p->settled && p->wanted.tail != 0))
            return p->wanted;
        p->from =
            p->wanted.tail == 0 && p->asked_at > p->wanted.since ? p->asked_at : p->wanted.since;
        if (!p->from)
            return (log_range){ALL_LINES, 0};
    }
    /* A mark with only one time in it is safest sought from the start, if that is where it is. */
    const bool at_start =
        p->older.time == p->newer.time && p->wanted.tail == ALL_LINES && !p->wanted.since;

    if (!p->tail)
        p->tail = at_start ? LONGEST_TAIL + 1 : FIRST_TAIL;
    p->search = marked ? SKIPPING : p->tail > LONGEST_TAIL ? FOUND : PEEKING;
    /* `since` can leave out records anywhere, so it is as it was when the mark was made. */
    return (log_range){p->tail > LONGEST_TAIL ? ALL_LINES : p->tail, p->from ? 0 : p->wanted.since};
}

static search peek(const place *p, unmux_input bytes)
{
    for (record_scanner scanner = p->scanner; bytes.size > 0;) {
        const record_part part = record_scan(&scanner, &bytes);

        if (part.stamped)
            return !part.time ? TOO_LONG : part.time < p->from - DISORDER ? FOUND : TOO_SHORT;
    }
    return PEEKING;
}

/* Whether the mark will not come. Records before the first tail may be later than it, so a later
 * time is proof only if it is new. At the start of a tail it is reason enough to try a longer. */
static bool is_past(const place *p, int64_t time)
{
    const bool starts_tail = p->lines == 0 && p->tail <= LONGEST_TAIL;

    return p->lines > p->tail || (time > p->older.time && (time > p->asked_at || starts_tail));
}

static search compare(place *p, const record_part *part)
{
    const mark *sought = &p->older;
    mark *m = &p->candidate;

    if (part->stamped && !part->time)
        return TOO_LONG;
    if (m->time)
        extend(m, part);
    else if (part->time == sought->time)
        *m = begin(p, part);

    if (m->time && m->size == sought->size && m->hash == sought->hash)
        return FOUND;
    if (m->time && m->key && m->key == sought->key)
        return m->size < sought->size ? SKIPPING : TOO_SHORT;
    if (m->key || m->size == sought->size) /* another record with the same time */
        *m = (mark){0};
    p->lines += part->last && part->wire.data[part->wire.size - 1] == '\n';
    return is_past(p, part->time) ? TOO_SHORT : SKIPPING;
}

void place_skip(place *p, unmux_input *bytes)
{
    if (p->search == PEEKING)
        p->search = peek(p, *bytes);
    while (p->search == SKIPPING && bytes->size > 0) {
        const uint64_t left = p->candidate.time ? p->older.size - p->candidate.size : UINT64_MAX;
        unmux_input most = {bytes->data, left < bytes->size ? (size_t)left : bytes->size};
        const record_part part = record_scan(&p->scanner, &most);

        *bytes = (unmux_input){bytes->data + part.wire.size, bytes->size - part.wire.size};
        p->search = compare(p, &part);
    }
    if (p->search == FOUND)
        p->tail = p->too_short = p->too_long = 0;
}

bool place_advance(place *p, unmux_input bytes)
{
    bool moved = false;

    while (bytes.size > 0) {
        const record_part part = record_scan(&p->scanner, &bytes);

        if (p->scanner.decoder.stream == UNMUX_DAEMON_ERROR)
            continue;
        extend(&p->older, &part);
        extend(&p->newer, &part);
        if (part.time > p->newer.time) {
            p->older = p->newer.time ? p->newer : begin(p, &part);
            p->newer = begin(p, &part);
        }
        moved |= part.last && p->older.time;
    }
    return moved;
}

bool place_search_on(place *p)
{
    /* Now and then dockerd leaves out its error, and sends nothing. */
    const bool unreadable =
        p->search == TOO_LONG || (p->search == SKIPPING && p->scanner.decoder.offset == 0);

    *(unreadable ? &p->too_long : &p->too_short) = p->tail;
    p->tail = p->too_long ? (p->too_short + p->too_long) / 2 : GROWTH * p->tail;
    if (p->too_short < p->tail && p->too_short <= LONGEST_TAIL)
        return true;
    *p = (place){.wanted = {p->too_long ? p->too_short : ALL_LINES,
                            p->newer.time >= p->from ? p->newer.time + 1 : p->from}};
    return false;
}

bool place_hides(const place *p, const unmux_line *line)
{
    int64_t time;

    return p->from && unmux_parse_time(line->line_prefix, line->line_prefix_size, &time) &&
           time < p->from;
}
