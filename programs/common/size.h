/* Sizes on a command line, read the same way by every program. */
#ifndef COMMON_SIZE_H
#define COMMON_SIZE_H

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Accepts digits and an optional K, M, G or T (powers of 1024), for a value from min to max. */
static inline bool parse_size(const char *text, uint64_t min, uint64_t max, uint64_t *size)
{
    static const char units[] = "KMGT";
    char *end;

    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;

    if (!isdigit((unsigned char)*text) || errno || end[unit ? 1 : 0] || value > max >> shift)
        return false;
    *size = value << shift;
    return *size >= min;
}

#endif
