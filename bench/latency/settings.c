#include "settings.h"

#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "programs/common/size.h"
#include "strategy.h"
#include "unmux_drain.h"

#define BY_SCENARIO UINT64_MAX

struct settings settings;
static struct settings given = {.label = (char[]){"backlog"},
                                .workload = "logs",
                                .connections = BY_SCENARIO,
                                .sink_ns = BY_SCENARIO,
                                .milliseconds = BY_SCENARIO,
                                .probe_us = BY_SCENARIO,
                                .probe_frames = BY_SCENARIO,
                                .consumer_rate = BY_SCENARIO,
                                .repeats = 7,
                                .target_us = 1000,
                                .budget_bytes = UNMUX_TURN_BYTES,
                                .budget_frames = UNMUX_TURN_FRAMES};

static const struct flag {
    const char *name, *argument, *about;
    char **text;
    bool *on;
    uint64_t *number, min, max;
} flags[] = {
    {"scenario", "A,B", "how the load arrives (default backlog)", .text = &given.label},
    {"drains", "A,B", "which strategies to run", .text = &given.strategies},
    {"connections", "N", "busy connections", .number = &given.connections, 1, 100000},
    {"workload", "NAME", "what they carry: see unmux-gen --help", .text = &given.workload},
    {"input", "FILE", "carry this capture instead, repeated", .text = &given.input},
    {"sink-ns", "N", "the sink's cost per line", .number = &given.sink_ns, 0, 10000000},
    {"rate", "N", "offer N lines a second in all, not full sockets", .number = &given.rate, 1,
     1 << 30},
    {"target-us", "N", "advise on a p99 wait within this", .number = &given.target_us, 1, 60000000},
    {"budget-bytes", "N", "fair's bytes per turn; 0 is no limit", .number = &given.budget_bytes, 0,
     1 << 30},
    {"budget-frames", "N", "fair's frames per turn; 0 is no limit", .number = &given.budget_frames,
     0, 1 << 30},
    {"budget-us", "N", "repeat fair's turns for this long", .number = &given.budget_us, 0, 1000000},
    {"late-joiner", "N", "one busy connection, with this much in memory",
     .number = &given.late_joiner, 1024, 1ULL << 34},
    {"ramp", NULL, "offer from 0.5 to 1.5 times capacity", .on = &given.ramp},
    {"consumer-rate", "N", "queue output for a consumer of N bytes/s",
     .number = &given.consumer_rate, 1024, 1ULL << 36},
    {"no-back-pressure", NULL, "let that queue grow", .on = &given.no_back_pressure},
    {"probe-frames", "N", "frames in a quiet message, timed to its last",
     .number = &given.probe_frames, 1, 10000},
    {"probe-us", "N", "time between the quiet messages", .number = &given.probe_us, 20, 100000},
    {"docker", "SOCKET", "for latency-docker: take the load from this daemon",
     .text = &given.docker},
    {"containers", "A,B", "its containers, which all repeat --input's one line",
     .text = &given.containers},
    {"milliseconds", "N", "length of one run", .number = &given.milliseconds, 20, 60000},
    {"repeats", "N", "runs of each strategy, interleaved", .number = &given.repeats, 1, 99},
    {"csv", "FILE", "write one row per strategy", .text = &given.csv},
    {"timeline", "FILE", "write wait and backlog over time", .text = &given.timeline},
    {"append", NULL, "add to those files", .on = &given.append},
    {"tables-only", NULL, "print no legend and no advice", .on = &given.tables_only},
};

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
        if (f->number && *f->number && *f->number != BY_SCENARIO)
            printf(" (default %" PRIu64 ")", *f->number);
        putchar('\n');
    }
    puts("\nScenarios, with their default connections, sink-ns and milliseconds:");
    for (const scenario *s = scenarios; s < scenarios + SCENARIOS; s++)
        printf("  %-11s%s (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")\n", s->name, s->about,
               s->connections, s->sink_ns, s->milliseconds);
    puts("A name may go on after a hyphen, as a label. Any other name is a label for backlog.\n"
         "\nStrategies:");
    list_strategies();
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
    if (given.label[strcspn(given.label, "\"\n")])
        errx(EXIT_USAGE, "--scenario goes into a CSV file, so it cannot hold a quote");
    if (!given.docker != !given.containers)
        errx(EXIT_USAGE, "--docker and --containers need each other");
    if (given.input)
        given.workload = "input";
    if (given.late_joiner)
        given.connections = 1;
    settings = given;
}

static uint64_t choose(uint64_t flag, uint64_t usual)
{
    return flag == BY_SCENARIO ? usual : flag;
}

bool next_scenario(void)
{
    settings.label = strsep(&given.label, ",");
    if (!settings.label)
        return false;
    settings.scenario = scenario_of(settings.label);
    const int loads = (settings.scenario->burst_ms > 0) + given.ramp + (given.late_joiner > 0) +
                      (given.rate > 0) + (given.docker != NULL);
    if (loads > 1)
        errx(EXIT_USAGE,
             "bursts, --rate, --ramp, --late-joiner and --docker each set the load, so choose one");
    settings.connections = choose(given.connections, settings.scenario->connections);
    settings.sink_ns = choose(given.sink_ns, settings.scenario->sink_ns);
    settings.probe_frames = choose(given.probe_frames, settings.scenario->probe_frames);
    settings.consumer_rate = choose(given.consumer_rate, settings.scenario->consumer_rate);
    if (settings.no_back_pressure && !settings.consumer_rate)
        errx(EXIT_USAGE, "--no-back-pressure needs --consumer-rate");
    /* Costly messages come less often, so that their sinks take at most a twentieth of the loop. */
    const uint64_t spaced_us = settings.probe_frames * (settings.sink_ns + 20) / 50;
    settings.probe_us = choose(given.probe_us, MAX(spaced_us, 200));
    /* The run is then longer, within reason, so that it still has enough of them for a p99. */
    const uint64_t enough_ms = MIN(FEWEST_SAMPLES * settings.probe_us / 1000 + 1, 2500);
    settings.milliseconds =
        choose(given.milliseconds, MAX(settings.scenario->milliseconds, enough_ms));
    return true;
}
