/* unmux-gen: writes a generated stream, and the output that a decoder should make of it. */
#include <err.h>
#include <getopt.h>
#include <stdio.h>

#include "gen.h"
#include "programs/common/files.h"
#include "programs/common/stdout.h"
#include "unmux.h"

enum {
    EXIT_USAGE = 2
};

typedef struct output {
    const char *name;
    FILE *file;
} output;

static void help(void)
{
    puts("Usage: unmux-gen WORKLOAD [OPTION]...\n"
         "Write a Docker stream to standard output. The same options give the same bytes.\n\n"
         "  --size BYTES          size of the stream, with K, M, G or T (default 1M)\n"
         "  --seed N              default 1\n"
         "  --expect-stdout FILE  also write the stdout that a decoder should give\n"
         "  --expect-stderr FILE  likewise for stderr; one file gets both, in order\n"
         "  --help, --version\n\n"
         "Workloads:");
    for (int i = 0; i < GEN_WORKLOADS; i++)
        printf("  %-12s%s\n", gen_workloads[i].name, gen_workloads[i].about);
}

static uint64_t number(const char *flag)
{
    uint64_t value;

    if (!parse_size(optarg, 0, UINT64_MAX, &value))
        errx(EXIT_USAGE, "%s takes a number such as 4096 or 10G, not '%s'", flag, optarg);
    return value;
}

static void put(const output *o, const gen_chunk *chunk)
{
    if (!o->file || fwrite(chunk->data, 1, chunk->size, o->file) == chunk->size)
        return;
    clearerr(o->file); /* or it would be reported again at exit */
    err(EXIT_FAILURE, "%s", o->name);
}

/* `outputs` holds the wire, and then each stream's name if it was given. */
static void open_expected(output outputs[3])
{
    const file wire = inherited(STDOUT_FILENO, outputs[0].name);
    file expected[2] = {{0}};

    require_open(&wire, O_WRONLY);
    for (int i = 0; i < 2; i++) {
        if (outputs[i + 1].name)
            expected[i] = find_output(outputs[i + 1].name);
        if (overwrites(&expected[i], &wire))
            errx(EXIT_USAGE, "%s is where the stream itself goes", expected[i].name);
    }
    open_outputs(expected);
    for (int i = 0; i < 2; i++)
        if (i == 1 && same_file(&expected[0], &expected[1]))
            outputs[2].file = outputs[1].file;
        else if (expected[i].name && !(outputs[i + 1].file = fdopen(expected[i].fd, "wb")))
            err(EXIT_FAILURE, "%s", expected[i].name);
}

int main(int argc, char **argv)
{
    static const struct option flags[] = {{"size", required_argument, NULL, 'n'},
                                          {"seed", required_argument, NULL, 's'},
                                          {"expect-stdout", required_argument, NULL, '1'},
                                          {"expect-stderr", required_argument, NULL, '2'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"version", no_argument, NULL, 'V'},
                                          {NULL, 0, NULL, 0}};
    static char buffer[1 << 16];
    static gen g;
    output outputs[3] = {{"standard output", stdout}}; /* the wire, then each stream */
    uint64_t size = 1 << 20, seed = 1;

    atexit(check_stdout);
    for (int flag; (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
        switch (flag) {
        case 'n':
            size = number("--size");
            break;
        case 's':
            seed = number("--seed");
            break;
        case '1':
        case '2':
            outputs[flag - '0'].name = optarg;
            break;
        case 'h':
            help();
            return EXIT_SUCCESS;
        case 'V':
            puts("unmux-gen " UNMUX_VERSION);
            return EXIT_SUCCESS;
        default:
            errx(EXIT_USAGE, "see --help");
        }
    }
    if (optind != argc - 1)
        errx(EXIT_USAGE, "name one workload; --help lists them");
    const gen_workload workload = gen_find(argv[optind]);
    if (workload == GEN_WORKLOADS)
        errx(EXIT_USAGE, "no workload is named '%s'; --help lists them", argv[optind]);

    open_expected(outputs);
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    gen_start(&g, workload, size, seed);
    for (gen_chunk chunk; gen_next(&g, &chunk);) {
        put(&outputs[0], &chunk);
        if (chunk.stream)
            put(&outputs[chunk.stream], &chunk);
    }
    if (outputs[2].file == outputs[1].file)
        outputs[2].file = NULL;
    for (int i = 1; i < 3; i++)
        if (outputs[i].file && fclose(outputs[i].file) != 0)
            err(EXIT_FAILURE, "%s", outputs[i].name);
    return EXIT_SUCCESS;
}
