/* The driver passes each field of settings.py's Settings as an environment variable of the same
 * name, already checked. They are looked up on each call, so the measured loop uses copies. */
#ifndef LATENCY_SETTINGS_H
#define LATENCY_SETTINGS_H

#include <err.h>
#include <stdint.h>
#include <stdlib.h>

/* Empty if it was not given. */
static inline const char *text_setting(const char *name)
{
    const char *text = getenv(name);

    if (!text)
        errx(EXIT_FAILURE, "the setting '%s' is missing: run build/latency instead", name);
    return text;
}

/* A number, or 0 or 1 for a switch. */
static inline uint64_t setting(const char *name)
{
    return strtoull(text_setting(name), NULL, 10);
}

#endif
