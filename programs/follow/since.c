#include "since.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "unmux_time.h"

static const char digits[] = "0123456789";

int64_t wall_clock(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

/* The seconds in a unit of Go's durations, or 0. */
static double unit_seconds(const char *text, size_t size)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"h", 3600},  {"m", 60},         {"s", 1},          {"ms", 1e-3},
                 {"us", 1e-6}, {"\u00b5s", 1e-6}, {"\u03bcs", 1e-6}, {"ns", 1e-9}};

    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strlen(units[i].name) == size && memcmp(units[i].name, text, size) == 0)
            return units[i].seconds;
    return 0;
}

/* Such as `1h30m` or `-1.5s`. The client rounds the result down to a whole second. */
static bool parse_duration(const char *text, int64_t now, int64_t *since)
{
    const double sign = *text == '-' ? -1 : 1;
    double seconds = (double)now / SECOND;

    text += *text == '-' || *text == '+';
    do {
        char *unit;
        const double count = strtod(text, &unit);
        const size_t size = strcspn(unit, ".0123456789");

        if (unit == text || unit != text + strspn(text, ".0123456789") ||
            unit_seconds(unit, size) == 0)
            return false;
        seconds -= sign * count * unit_seconds(unit, size);
        text = unit + size;
    } while (*text);
    if (!(seconds < (double)(INT64_MAX / SECOND)))
        return false;
    *since = seconds > 0 ? (int64_t)seconds * SECOND : 0;
    return true;
}

/* Fills in what was left out, up to RFC 3339. As in the client, a missing zone is today's local
 * offset, whatever the date. */
static bool parse_date(const char *text, int64_t now, int64_t *since)
{
    static const char midnight[] = "0000-00-00T00:00:00";
    const size_t date = strlen("0000-00-00"), full = strlen(midnight);
    const time_t seconds = (time_t)(now / SECOND);
    char stamp[64];

    if (strlen(text) < date || strlen(text) > sizeof stamp - sizeof midnight || strchr(text, ' '))
        return false;
    const size_t given = date + strcspn(text + date, "Z+-");
    const char *zone = text + given;

    if (given < full && midnight[given] == '0') /* it stops inside a field */
        return false;
    snprintf(stamp, sizeof stamp, "%.*s%s%s", (int)given, text,
             midnight + (given < full ? given : full), *zone ? zone : "Z");
    if (strspn(stamp, digits) == 4 && strncmp(stamp, "1968", 4) < 0)
        memcpy(stamp, "1968", 4); /* Go's zero time is in the year 1, beyond 64 bits */
    if (!unmux_parse_time((const uint8_t *)stamp, strlen(stamp), since))
        return false;
    const int64_t offset = *zone ? 0 : localtime(&seconds)->tm_gmtoff * SECOND;

    if (__builtin_sub_overflow(*since, offset, since))
        return false;
    *since = *since > 0 ? *since : 0;
    return true;
}

static bool parse_unix_time(const char *text, int64_t *since)
{
    const int64_t seconds = strtoll(text, NULL, 10);
    const char *point = text + strspn(text, digits), *fraction = point + (*point == '.');

    if (point == text || fraction[strspn(fraction, digits)] || seconds >= INT64_MAX / SECOND)
        return false;
    *since = seconds * SECOND;
    for (int64_t weight = SECOND / 10; *fraction; weight /= 10)
        *since += (*fraction++ - '0') * weight;
    return true;
}

bool parse_since(const char *text, int64_t now, int64_t *since)
{
    *since = 0;
    return !*text || parse_duration(text, now, since) || parse_unix_time(text, since) ||
           parse_date(text, now, since);
}
