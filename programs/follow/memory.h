/* Memory that the follower cannot go on without. */
#ifndef FOLLOW_MEMORY_H
#define FOLLOW_MEMORY_H

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static inline void *needed(void *allocated)
{
    if (!allocated)
        errx(EXIT_FAILURE, "out of memory");
    return allocated;
}

/* printf() into a string that the caller frees. */
__attribute__((format(printf, 1, 2))) static inline char *formatted(const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    const int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return needed(size < 0 ? NULL : text);
}

#endif
