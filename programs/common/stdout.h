/* A program whose output was lost must not report success. */
#ifndef COMMON_STDOUT_H
#define COMMON_STDOUT_H

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

/* Pass this to atexit(), first thing in main(). */
static inline void check_stdout(void)
{
    if (fflush(stdout) != 0)
        warn("cannot write to stdout");
    else if (ferror(stdout))
        warnx("cannot write to stdout");
    else
        return;
    _Exit(EXIT_FAILURE);
}

#endif
