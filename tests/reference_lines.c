#include "reference_lines.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define ESCAPED DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ%+-._~"

typedef struct parser {
    const uint8_t *at, *end;
} parser;

/* Skips up to `most` bytes that are in the set, and returns how many. */
static size_t skip(parser *p, const char *set, size_t most)
{
    size_t n = 0;

    for (; n < most && p->at < p->end && *p->at && strchr(set, *p->at); n++)
        p->at++;
    return n;
}

/* In a shape, 9 stands for any digit. */
static bool match(parser *p, const char *shape)
{
    for (; *shape; shape++)
        if (!skip(p, *shape == '9' ? DIGITS : (char[]){*shape, 0}, 1))
            return false;
    return true;
}

static bool timestamp(parser *p)
{
    if (!match(p, "9999-99-99T99:99:99") || (match(p, ".") && !skip(p, DIGITS, 9)))
        return false;
    return skip(p, "+-", 1) ? match(p, "99:99 ") : match(p, "Z ");
}

static bool details(parser *p)
{
    if (match(p, " "))
        return true;
    for (bool first = true; first || match(p, ","); first = false) {
        if ((!skip(p, ESCAPED, SIZE_MAX) && first) || !match(p, "="))
            return false;
        skip(p, ESCAPED, SIZE_MAX);
    }
    return match(p, " ");
}

static size_t prefix_size(parser p, ref_prefixes wanted)
{
    const uint8_t *start = p.at;

    if ((wanted.timestamps && !timestamp(&p)) || (wanted.details && !details(&p)))
        return 0;
    return (size_t)(p.at - start) <= wanted.longest ? (size_t)(p.at - start) : 0;
}

/* The open line, or a new one that starts at `text`. */
static ref_line *open_line(ref_lines *r, bool *open, const uint8_t *text)
{
    if (!*open)
        r->lines[r->count++] = (ref_line){.text = text};
    *open = true;
    return &r->lines[r->count - 1];
}

ref_lines ref_split_lines(const ref_stream *stream, bool of_stderr, ref_prefixes prefixes)
{
    ref_lines r = {malloc((stream->offset + 1) * sizeof(ref_line)), 0, malloc(stream->offset + 1)};
    uint8_t *text = r.text;
    bool open = false;

    if (!r.lines || !r.text)
        abort();
    for (const ref_frame *f = stream->frames; f < stream->frames + stream->count; f++) {
        if (f->stream == 3 || (f->stream == 2) != of_stderr)
            continue;
        for (parser p = {f->payload, f->payload + f->size}; p.at < p.end;) {
            const size_t prefix = prefix_size(p, prefixes);
            ref_line *line = open_line(&r, &open, text);

            if (line->fragments++ == 0) {
                line->prefix = p.at;
                line->prefix_size = prefix;
            } else if (prefix > line->longest_repeat) {
                line->longest_repeat = prefix;
            }
            p.at += prefix;
            for (size_t n = 0; p.at < p.end; n++) {
                if (stream->raw && (!open || (prefix > 0 && n == 16384)))
                    break;
                line = open_line(&r, &open, text);
                line->fragments += line->fragments == 0;
                line->text_size++;
                open = (*text++ = *p.at++) != '\n';
            }
        }
    }
    return r;
}
