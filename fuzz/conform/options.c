#include "options.h"

#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>

#include "programs/common/size.h"

static void help(void)
{
    puts("Usage: unmux-conform [OPTION]... 'COMMAND'\n"
         "Test a decoder of Docker's multiplexed stream. COMMAND, run by sh, reads the stream on\n"
         "stdin and writes its payloads to stdout and stderr. It exits with 0 after a clean "
         "stream,\n"
         "and with an error after a damaged one or a daemon's error.\n\n"
         "  --kinds A,B     test only these, or all, and require even the optional ones\n"
         "  --merged        the decoder writes both streams to stdout, in the order they came\n"
         "  --seconds N     time limit for each input (default 5)\n"
         "  --memory BYTES  limit on resident memory, with K, M or G (default 256M)\n"
         "  --seed N        for generated streams and random cuts (default 1)\n"
         "  --save FOLDER   where failing inputs go (default: conform, beside this program)\n"
         "  --csv FILE      also write the verdicts to FILE\n"
         "  --replay FILE   test only that input\n"
         "  --cuts A,B      with --replay, the offsets at which to cut its reads\n"
         "  --help, --version\n\n"
         "Exit status: 0 passed, 1 failed, 2 could not be tested.\n\n"
         "Kinds:");
    for (const kind *k = kinds; k < kinds + KINDS; k++)
        printf("  %-14s%s%s\n", k->name, k->about, k->optional ? " (optional)" : "");
}

static uint64_t number(const char *flag, const char *text, uint64_t min, uint64_t max)
{
    uint64_t value;

    if (!parse_size(text, min, max, &value))
        errx(EXIT_TROUBLE, "%s takes a number from %ju to %ju, not '%s'", flag, (uintmax_t)min,
             (uintmax_t)max, text);
    return value;
}

static void choose_kinds(options *o, char *list)
{
    for (const char *name; (name = strsep(&list, ","));) {
        bool known = false;

        for (int i = 0; i < KINDS; i++)
            if (strcmp(name, kinds[i].name) == 0 || strcmp(name, "all") == 0)
                known = o->tested[i] = o->required[i] = true;
        if (!known)
            errx(EXIT_TROUBLE, "no kind is named '%s'; --help lists them", name);
    }
}

/* Paths start from the program's own place, so that it can be run from the decoder's folder. */
static void find_folders(options *o)
{
    static char program[PATH_MAX], captures[PATH_MAX], save[PATH_MAX];

    if (!realpath("/proc/self/exe", program))
        err(EXIT_TROUBLE, "/proc/self/exe");
    const int folder = (int)(strrchr(program, '/') - program);
    snprintf(captures, sizeof captures, "%.*s/../corpus/captures", folder, program);
    snprintf(save, sizeof save, "%.*s/conform", folder, program);
    o->program = program;
    o->captures = captures;
    o->save = save;
}

options parse_options(int argc, char **argv)
{
    static const struct option flags[] = {
        {"kinds", required_argument, NULL, 'k'},   {"merged", no_argument, NULL, '1'},
        {"seconds", required_argument, NULL, 't'}, {"memory", required_argument, NULL, 'm'},
        {"seed", required_argument, NULL, 's'},    {"save", required_argument, NULL, 'o'},
        {"csv", required_argument, NULL, 'v'},     {"replay", required_argument, NULL, 'r'},
        {"cuts", required_argument, NULL, 'c'},    {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},       {NULL, 0, NULL, 0}};
    options o = {.decoder = {.seconds = 5, .memory = 256 << 20}, .seed = 1};
    bool chosen = false;

    find_folders(&o);
    for (int flag; (flag = getopt_long(argc, argv, "+h", flags, NULL)) != -1;) {
        switch (flag) {
        case 'k':
            choose_kinds(&o, optarg);
            chosen = true;
            break;
        case '1':
            o.decoder.merged = true;
            break;
        case 't':
            o.decoder.seconds = number("--seconds", optarg, 1, 86400);
            break;
        case 'm':
            o.decoder.memory = number("--memory", optarg, 1 << 20, UINT64_MAX);
            break;
        case 's':
            o.seed = number("--seed", optarg, 0, UINT64_MAX);
            break;
        case 'o':
            o.save = optarg;
            break;
        case 'v':
            o.csv = optarg;
            break;
        case 'r':
            o.replay = optarg;
            break;
        case 'c':
            o.cuts = optarg;
            break;
        case 'h':
            help();
            exit(EXIT_SUCCESS);
        case 'V':
            puts("unmux-conform " UNMUX_VERSION);
            exit(EXIT_SUCCESS);
        default:
            errx(EXIT_TROUBLE, "see --help");
        }
    }
    if (optind != argc - 1 || !*argv[optind])
        errx(EXIT_TROUBLE, "give the decoder's command last, in quotes; see --help");
    if (o.cuts && !o.replay)
        errx(EXIT_TROUBLE, "--cuts needs --replay");
    if (chosen && o.replay)
        errx(EXIT_TROUBLE, "--kinds and --replay exclude each other");
    for (int i = 0; i < KINDS && !chosen; i++) {
        o.tested[i] = true;
        o.required[i] = !kinds[i].optional;
    }
    o.decoder.command = argv[optind];
    return o;
}

void cut_as_asked(const options *o, input *in)
{
    char *list = o->cuts;

    for (const char *offset; (offset = strsep(&list, ","));)
        cut_at(in, number("--cuts", offset, 0, in->wire.size));
}
