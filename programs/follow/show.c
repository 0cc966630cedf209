#include "show.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "memory.h"
#include "output.h"
#include "restart.h"

void show_open(container *c)
{
    char *name = formatted("%s", c->name);

    for (char *at = name; *at; at++)
        *at = iscntrl((unsigned char)*at) ? '?' : *at;
    c->label = formatted("%s | ", name);
    c->report_label = formatted("unmux-follow: %s: ", name);
    free(name);
}

static void report(const container *c, const char *what, const char *text, size_t size)
{
    do {
        const char *newline = memchr(text, '\n', size);
        const size_t line = newline ? (size_t)(newline + 1 - text) : size;

        output_line(STDERR_FILENO, c->report_label, what, strlen(what), text, line);
        text += line;
        size -= line;
    } while (size > 0);
}

void show_report(const container *c, const char *text)
{
    report(c, "", text, strlen(text));
}

static void report_message(container *c)
{
    report(c, "daemon error: ", c->message, c->message_size);
    c->message_size = 0;
}

void show_message(container *c)
{
    if (c->message_size > 0)
        report_message(c);
}

/* A daemon error that spans reads comes in parts, and is reported as one. */
static void gather_message(container *c, const unmux_line *part)
{
    const size_t room = sizeof c->message - c->message_size;
    const size_t size = part->text_size < room ? part->text_size : room;

    memcpy(c->message + c->message_size, part->text, size);
    c->message_size += size;
    if (part->last)
        report_message(c);
}

static void print(const container *c, const unmux_line *line)
{
    const size_t size = line->text_size;

    if (place_hides(&c->place, line))
        return;
    /* Each part of a line gets a newline, so the line's own would only add an empty one. */
    if (!line->first && size <= 2 && memcmp(line->text, &"\r\n"[2 - size], size) == 0)
        return;
    output_line(line->stream == UNMUX_STDERR ? STDERR_FILENO : STDOUT_FILENO, c->label,
                line->line_prefix, c->options->timestamps ? line->line_prefix_size : 0, line->text,
                size);
}

bool show_line(void *context, const unmux_line *offered)
{
    container *c = context;
    const bool hides_restarts = c->connection.decoder.mode == UNMUX_RAW && c->resumed_at;
    unmux_line line = *offered, before;

    if (output_stalled())
        return false;
    if (line.stream == UNMUX_DAEMON_ERROR) {
        gather_message(c, &line);
    } else {
        while (hides_restarts && split_at_restart(&line, c->resumed_at, &before))
            print(c, &before);
        print(c, &line);
    }
    return true;
}
