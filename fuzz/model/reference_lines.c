#include "reference_lines.h"

#include <string.h>

enum {
    FRAGMENT = 16384,
    LONGEST_FRAGMENT = 49152,
    LONGEST_OVERLAP = 64 /* of a repeat with a false start before it */
};

typedef struct parser {
    const uint8_t *at;
    const uint8_t *end;
} parser;

/* In a shape, 9 stands for any digit, and k for any byte of a query-escaped key or value. */
static bool fits(uint8_t c, char shape)
{
    const bool digit = c >= '0' && c <= '9';

    if (shape == 'k')
        return digit || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '%' || c == '+' ||
               c == '-' || c == '.' || c == '_' || c == '~';
    return shape == '9' ? digit : c == (uint8_t)shape;
}

/* Skips up to `most` bytes of one shape, and returns how many. */
static size_t skip(parser *p, char shape, size_t most)
{
    size_t n = 0;

    for (; n < most && p->at < p->end && fits(*p->at, shape); n++)
        p->at++;
    return n;
}

static bool match(parser *p, const char *shape)
{
    for (; *shape; shape++)
        if (!skip(p, *shape, 1))
            return false;
    return true;
}

static bool timestamp(parser *p)
{
    if (!match(p, "9999-99-99T99:99:99") || (match(p, ".") && !skip(p, '9', 9)))
        return false;
    return match(p, "+") || match(p, "-") ? match(p, "99:99 ") : match(p, "Z ");
}

static bool details(parser *p)
{
    if (match(p, " "))
        return true;
    for (bool first = true; first || match(p, ","); first = false) {
        if ((!skip(p, 'k', SIZE_MAX) && first) || !match(p, "="))
            return false;
        skip(p, 'k', SIZE_MAX);
    }
    return match(p, " ");
}

/* The size of the prefix that starts the bytes, or 0. Sets how many look like the start of one. */
static size_t prefix_size(const ref_lines *r, const uint8_t *data, size_t size, size_t *alike)
{
    parser p = {data, data + (size < r->capacity ? size : r->capacity)};
    const bool found = (!r->timestamps || timestamp(&p)) && (!r->details || details(&p));

    *alike = (size_t)(p.at - data);
    return found ? *alike : 0;
}

static size_t remembered(const ref_line *line)
{
    return line->forgets_at == SIZE_MAX ? line->prefix_size : 0;
}

static bool starts_another(const ref_lines *r, const ref_line *line, const uint8_t *prefix,
                           size_t size)
{
    parser old = {line->start, line->start + remembered(line)};
    parser new = {prefix, prefix + size};

    if (old.at == old.end || size == 0)
        return false;
    if (r->timestamps && !r->split_stamps) {
        timestamp(&old);
        timestamp(&new);
    }
    return old.end - old.at != new.end - new.at ||
           memcmp(old.at, new.at, (size_t)(new.end - new.at)) != 0;
}

/* In raw text past a whole fragment: how far it is to a repeat of the line's prefix. */
static size_t to_repeat(const ref_lines *r, ref_line *line, const uint8_t *data, size_t size)
{
    const size_t own = remembered(line);
    const size_t latest = LONGEST_FRAGMENT - FRAGMENT;

    if (own < 2 || 2 * own > r->capacity)
        return size;
    for (size_t at = 0; at <= latest && at < size;) {
        size_t n = 0;

        while (n < own && at + n < size && data[at + n] == line->start[n])
            n++;
        if (n == own)
            return at;
        if (at + n == size) {
            line->undecided = n > line->undecided ? n : line->undecided;
            break;
        }
        at += n > LONGEST_OVERLAP ? n - LONGEST_OVERLAP : 1;
    }
    return size;
}

/* The frame that holds the stream's next byte, or null. */
static const ref_frame *next_frame(ref_lines *r)
{
    for (; r->frame < r->stream->count; r->frame++, r->at = 0) {
        const ref_frame *f = &r->stream->frames[r->frame];

        if (f->stream != 3 && (f->stream == 2) == r->of_stderr && r->at < f->size)
            return f;
    }
    return NULL;
}

/* Adds one fragment to the line. Returns false if the line has ended. */
static bool add_fragment(ref_lines *r, ref_line *line, const ref_frame *f)
{
    const uint8_t *data = f->payload + r->at;
    const bool raw = r->stream->raw;
    size_t size = f->size - r->at;
    size_t alike = 0;
    const size_t prefix = raw || r->at == 0 ? prefix_size(r, data, size, &alike) : 0;

    if (!line->start) {
        line->start = data;
        line->prefix_size = prefix;
        line->contiguous = !r->interrupted;
    } else {
        line->next_prefix = prefix > line->next_prefix ? prefix : line->next_prefix;
        line->contiguous = false;
        if (remembered(line) + alike > r->capacity)
            line->forgets_at = line->text_size;
    }
    r->interrupted = data != line->start && starts_another(r, line, data, prefix);
    if (r->interrupted)
        return false;

    line->undecided = prefix == 0 && alike == size && (raw || f->size < f->length) ? size : 0;
    data += prefix;
    size -= prefix;
    if (raw && prefix > 0)
        size = size < FRAGMENT ? size : FRAGMENT;
    else if (raw)
        size = to_repeat(r, line, data, size);

    const uint8_t *newline = memchr(data, '\n', size);

    if (newline) {
        line->end = newline + 1;
        size = (size_t)(line->end - data);
    }
    memcpy(r->room + line->text_size, data, size);
    line->text_size += size;
    r->at += prefix + size;
    return !newline;
}

bool ref_next_line(ref_lines *r, ref_line *line)
{
    *line = (ref_line){.text = r->room, .forgets_at = SIZE_MAX};
    for (const ref_frame *f; (f = next_frame(r)) && add_fragment(r, line, f);)
        continue;
    return line->start != NULL;
}

size_t ref_cut_character(const uint8_t *text, size_t size)
{
    static const uint8_t lengths[16] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4};
    size_t lead = size;

    while (lead > 0 && size - lead < 3 && text[lead - 1] >> 6 == 2)
        lead--;
    if (lead-- == 0)
        return 0;
    const size_t length = lengths[text[lead] >> 4];

    return size - lead < length ? size - lead : 0;
}
