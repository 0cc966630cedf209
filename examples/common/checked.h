/* The examples exit when memory runs out. */
#ifndef EXAMPLES_CHECKED_H
#define EXAMPLES_CHECKED_H

#include <err.h>
#include <stdlib.h>

static inline void *checked(void *allocated)
{
    if (!allocated)
        errx(EXIT_FAILURE, "out of memory");
    return allocated;
}

#endif
