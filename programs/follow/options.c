#include "options.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "reader.h"
#include "unmux_time.h"

enum {
    EXIT_USAGE = 2
};

static const char help[] =
    "Usage: unmux-follow [OPTION]... CONTAINER...\n"
    "Follow containers' logs until they stop, with each line labelled 'NAME | '.\n"
    "\n"
    "  -n, --tail N      start with the last N lines (default: all)\n"
    "  --since TIME      start at a time (2026-01-02T15:04:05Z), or that long ago (10m)\n"
    "  -t, --timestamps  show each line's timestamp\n"
    "  --reattach        go on through restarts of a container or of the daemon, and\n"
    "                    follow a name to the container that replaces it\n"
    "  --socket PATH     the daemon's socket (default: DOCKER_HOST,\n"
    "                    or else /var/run/docker.sock)\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 clean, 1 a log was missing or incomplete, or an I/O error, 2 usage.\n";

static const struct option flags[] = {
    {"tail", required_argument, NULL, 'n'},   {"since", required_argument, NULL, 'S'},
    {"timestamps", no_argument, NULL, 't'},   {"reattach", no_argument, NULL, 'r'},
    {"socket", required_argument, NULL, 's'}, {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},      {NULL, 0, NULL, 0}};

static const char digits[] = "0123456789";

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
static bool parse_duration(const char *text, int64_t *since)
{
    const double sign = *text == '-' ? -1 : 1;
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    double seconds = (double)now.tv_sec + (double)now.tv_nsec / SECOND;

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
static bool parse_date(const char *text, int64_t *since)
{
    static const char midnight[] = "0000-00-00T00:00:00";
    const size_t date = strlen("0000-00-00"), full = strlen(midnight);
    const time_t seconds = time(NULL);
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

/* As `docker logs --since` reads it. Anything earlier than 1970 gives 0. */
static int64_t parse_since(const char *text)
{
    int64_t since = 0;

    if (!*text || parse_duration(text, &since) || parse_unix_time(text, &since) ||
        parse_date(text, &since))
        return since;
    errx(EXIT_USAGE,
         "--since takes a time such as 2026-01-02T15:04:05Z, or a duration such as 90s, 10m or "
         "1h30m, not '%s'",
         text);
}

/* To the daemon, any negative number means all. */
static int64_t parse_tail(const char *text)
{
    char *end;
    const int64_t count = strtoll(text, &end, 10);

    if (strcmp(text, "all") == 0)
        return ALL_LINES;
    if (end == text || *end)
        errx(EXIT_USAGE, "--tail takes a number of lines or 'all', not '%s'", text);
    return count < 0 ? ALL_LINES : count;
}

options parse_options(int argc, char **argv)
{
    options o = {.tail = ALL_LINES};

    for (int flag; (flag = getopt_long(argc, argv, "hn:t", flags, NULL)) != -1;) {
        switch (flag) {
        case 'n':
            o.tail = parse_tail(optarg);
            break;
        case 'S':
            o.since = parse_since(optarg);
            break;
        case 't':
            o.timestamps = true;
            break;
        case 'r':
            o.reattach = true;
            break;
        case 's':
            o.daemon = endpoint_of_socket(optarg);
            break;
        case 'h':
        case 'V':
            fputs(flag == 'h' ? help : "unmux-follow " UNMUX_VERSION "\n", stdout);
            exit(EXIT_SUCCESS);
        default:
            errx(EXIT_USAGE, "see --help");
        }
    }
    if (optind == argc)
        errx(EXIT_USAGE, "name at least one container; see --help");
    if (!o.daemon.url && !endpoint_from_environment(&o.daemon))
        errx(EXIT_USAGE, "DOCKER_HOST must be a path, unix://PATH or tcp://HOST:PORT, not '%s'",
             getenv("DOCKER_HOST"));
    o.names = argv + optind;
    o.name_count = (size_t)(argc - optind);
    return o;
}
