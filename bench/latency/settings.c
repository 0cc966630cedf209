#include "settings.h"

#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

#include "cli/size.h"
#include "drain.h"
#include "unmux_drain.h"

struct settings settings = {.scenario = "backlog",
                            .workload = "logs",
                            .connections = 64,
                            .sink_ns = 100,
                            .probe_us = 200,
                            .milliseconds = 400,
                            .repeats = 7,
                            .budget_bytes = UNMUX_TURN_BYTES,
                            .budget_frames = UNMUX_TURN_FRAMES};

#define S settings
static const struct flag {
    const char *name, *argument, *about;
    const char **text;
    bool *on;
    uint64_t *number, min, max;
} flags[] = {
    {"drains", "A,B", "which drains to run (default all)", .text = &S.drains},
    {"connections", "N", "busy connections", .number = &S.connections, 1, 100000},
    {"workload", "NAME", "what they carry: see unmux-gen --help", .text = &S.workload},
    {"input", "FILE", "carry this capture instead, repeated", .text = &S.input},
    {"sink-ns", "N", "the sink's cost per frame", .number = &S.sink_ns, 0, 10000000},
    {"budget-bytes", "N", "fair's bytes per turn; 0 is no limit", .number = &S.budget_bytes, 0,
     1 << 30},
    {"budget-frames", "N", "fair's frames per turn; 0 is no limit", .number = &S.budget_frames, 0,
     1 << 30},
    {"budget-us", "N", "repeat fair's turns for this long", .number = &S.budget_us, 0, 1000000},
    {"late-joiner", "N", "one busy connection, with this much in memory", .number = &S.late_joiner,
     1024, 1ULL << 34},
    {"ramp", NULL, "offer from 0.5 to 1.5 times capacity", .on = &S.ramp},
    {"consumer-rate", "N", "queue output for a consumer of N bytes/s", .number = &S.consumer_rate,
     1024, 1ULL << 36},
    {"no-back-pressure", NULL, "let that queue grow", .on = &S.no_back_pressure},
    {"probe-us", "N", "time between the quiet frames", .number = &S.probe_us, 20, 100000},
    {"milliseconds", "N", "length of one run", .number = &S.milliseconds, 20, 60000},
    {"repeats", "N", "runs of each drain, interleaved", .number = &S.repeats, 1, 99},
    {"scenario", "NAME", "the label for the results", .text = &S.scenario},
    {"csv", "FILE", "write one row per drain", .text = &S.csv},
    {"timeline", "FILE", "write wait and backlog over time", .text = &S.timeline},
    {"append", NULL, "add to those files", .on = &S.append},
};
#undef S

enum {
    FLAGS = sizeof flags / sizeof *flags
};

static void help(void)
{
    puts("Usage: latency [OPTION]...\n"
         "While one thread drains busy connections, how long does a quiet one wait?\n"
         "Numbers may end in K, M or G.\n");
    for (const struct flag *f = flags; f < flags + FLAGS; f++) {
        printf("  --%s %-*s%s", f->name, 20 - (int)strlen(f->name), f->argument ? f->argument : "",
               f->about);
        if (f->number && *f->number)
            printf(" (default %" PRIu64 ")", *f->number);
        putchar('\n');
    }
    puts("\nDrains:");
    for (int i = 0; i < DRAINS; i++)
        printf("  %-11s%s\n", drains[i]->name, drains[i]->about);
}

static void set(const struct flag *f)
{
    if (f->on)
        *f->on = true;
    else if (f->text)
        *f->text = optarg;
    else if (!parse_size(optarg, f->min, f->max, f->number))
        errx(EXIT_USAGE, "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", f->name,
             f->min, f->max, optarg);
}

void parse_settings(int argc, char **argv)
{
    struct option options[FLAGS + 2] = {[FLAGS] = {"help", no_argument, NULL, 'h'}};

    for (int i = 0; i < FLAGS; i++)
        options[i] = (struct option){flags[i].name, flags[i].argument != NULL, NULL, 256 + i};
    for (int found; (found = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (found == 'h') {
            help();
            exit(EXIT_SUCCESS);
        }
        if (found < 256)
            errx(EXIT_USAGE, "see --help");
        set(&flags[found - 256]);
    }
    if (optind < argc)
        errx(EXIT_USAGE, "'%s' is not an option; to replay a file, use --input", argv[optind]);
    if (settings.scenario[strcspn(settings.scenario, ",\"\n")])
        errx(EXIT_USAGE, "--scenario goes into a CSV file, so it cannot hold a comma or a quote");
    if (settings.late_joiner && settings.ramp)
        errx(EXIT_USAGE, "a late joiner's log is all there at once, so it excludes --ramp");
    if (settings.no_back_pressure && !settings.consumer_rate)
        errx(EXIT_USAGE, "--no-back-pressure needs --consumer-rate");
    if (settings.input)
        settings.workload = "input";
    if (settings.late_joiner)
        settings.connections = 1;
}
