#include "sse.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *escape(char *to, unsigned char byte)
{
    if (byte == '\n')
        return stpcpy(to, "\\n");
    if (byte < ' ')
        return to + sprintf(to, "\\u%04x", byte);
    if (byte == '"' || byte == '\\')
        *to++ = '\\';
    *to++ = (char)byte;
    return to;
}

void sse_append(struct evbuffer *output, const char *name, const void *text, size_t size)
{
    const size_t most = sizeof "event: \ndata: \"\"\n\n" + strlen(name) + size * strlen("\\u0000");
    const unsigned char *bytes = text;
    struct evbuffer_iovec space;

    if (evbuffer_reserve_space(output, (ev_ssize_t)most, &space, 1) != 1)
        errx(EXIT_FAILURE, "out of memory");

    char *const start = space.iov_base;
    char *end = stpcpy(start, "event: ");

    end = stpcpy(end, name);
    end = stpcpy(end, "\ndata: \"");
    for (size_t i = 0; i < size; i++)
        end = escape(end, bytes[i]);
    end = stpcpy(end, "\"\n\n");

    space.iov_len = (size_t)(end - start);
    evbuffer_commit_space(output, &space, 1);
}
