#include "options.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "reader.h"
#include "since.h"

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
            if (!parse_since(optarg, wall_clock(), &o.since))
                errx(EXIT_USAGE,
                     "--since takes a time such as 2026-01-02T15:04:05Z, or a duration such as "
                     "90s, 10m or 1h30m, not '%s'",
                     optarg);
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
    o.daemon.api_version = api_version_from_environment();
    o.names = argv + optind;
    o.name_count = (size_t)(argc - optind);
    return o;
}
