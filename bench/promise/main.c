/* Tries the queue's promise on random loads, on the simulated loop, and prints each miss. The clock
 * is virtual, so one seed gives the same result on any machine. docs/queue.md has the promise. */
#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "corpus/random.h"
#include "fuzz/model/service.h"
#include "programs/common/size.h"

#define BYTE_NS 0.1

static const char usage[] =
    "Usage: promise [OPTION]...\n"
    "  --loads N       how many random loads to try (default 300)\n"
    "  --seed N        which ones (default 1)\n"
    "  --slow-senders  a sender refills its socket's 64 KiB only once for each poll\n"
    "  --csv FILE      write a row for each load\n";

static struct {
    uint64_t loads;
    uint64_t seed;
    bool slow_senders;
    const char *csv;
} options = {.loads = 300, .seed = 1};

typedef struct trial {
    service service;
    double skew; /* the k-th stream sends 1 / k^skew as much as the first */
    double load; /* the lines' own work, as a share of the loop */
    outcome unmux;
    outcome one_read;
    double share; /* of one-read's lines */
    double promised_share;
    double promised_p99;
    bool is_kept;
} trial;

/* From low to high, with each factor of two as likely as any other. */
static double log_uniform(uint64_t *random, double low, double high)
{
    return low * pow(high / low, random_fraction(random));
}

static trial draw_trial(uint64_t *random)
{
    static double weights[MAX_STREAMS];
    trial t = {.service.weights = weights};
    service *s = &t.service;

    s->streams = (size_t)log_uniform(random, 20, 2001);
    t.skew = 0.5 * random_below(random, 3);
    for (size_t k = 1; k <= s->streams; k++)
        weights[k - 1] = pow((double)k, -t.skew);

    s->busy.frame_size = (size_t)log_uniform(random, 30, 4001);
    s->busy.frame_ns = (uint64_t)log_uniform(random, 500, 20001);
    s->busy.read_ns = US;
    s->busy.kib_ns = (uint64_t)(1024 * BYTE_NS);
    s->busy.socket_size = options.slow_senders ? BUFFER_SIZE : 0;
    s->quiet = s->busy;

    const double most_lines = 1e9 / (double)s->busy.frame_ns;
    const bool long_messages = s->streams <= 300 && random_below(random, 2);

    t.load = 0.1 + 1.9 * random_fraction(random);
    s->lines_per_second = t.load * most_lines;
    s->message_lines = long_messages ? (size_t)log_uniform(random, 2, 41) : 1;
    s->messages_per_second = fmin(1000, 0.02 * most_lines / (double)s->message_lines);
    s->seed = random_next(random);
    return t;
}

static outcome run(const service *s, void (*pass)(void))
{
    start_service(s, (pace){.clock = EXACT_CLOCK});
    run_service(500 * MS, pass); /* to warm up */
    return run_service(1500 * MS, pass);
}

static void judge(trial *t)
{
    const service *s = &t->service;
    const double line = (double)s->busy.frame_ns + BYTE_NS * (double)s->busy.frame_size;

    t->one_read = run(s, run_one_read);
    t->unmux = run(s, run_turn);
    t->share = (double)t->unmux.lines / (double)t->one_read.lines;
    t->promised_share = t->load <= 0.8 ? 0.99 : 0.93;
    t->promised_p99 = 3 * (UNMUX_TURN_NS + (double)s->message_lines * line);
    t->is_kept = (double)t->unmux.p99 <= t->promised_p99 && t->share >= t->promised_share;
}

static void print_miss(const trial *t)
{
    const service *s = &t->service;

    printf("Missed: %zu streams with skew %.1f, lines of %zu bytes and %.1f us, load %.0f%%, "
           "messages of %zu\n",
           s->streams, t->skew, s->busy.frame_size, (double)s->busy.frame_ns / 1e3, 100 * t->load,
           s->message_lines);
    printf("  p99 %.2f ms (promised %.2f, one-read %.2f); %.1f%% of one-read's lines (promised "
           "%.0f%%)\n",
           (double)t->unmux.p99 / 1e6, t->promised_p99 / 1e6, (double)t->one_read.p99 / 1e6,
           100 * t->share, 100 * t->promised_share);
}

static const char columns[] = "streams,skew,line_bytes,line_ns,load,message_lines,p99_us,bound_us,"
                              "one_read_p99_us,lines,one_read_lines,least_share,kept,"
                              "busy_mean_us,one_read_busy_mean_us\n";

static void write_row(FILE *csv, const trial *t)
{
    const service *s = &t->service;

    fprintf(csv, "%zu,%.1f,%zu,%" PRIu64 ",%.3f,%zu,", s->streams, t->skew, s->busy.frame_size,
            s->busy.frame_ns, t->load, s->message_lines);
    fprintf(csv, "%.1f,%.1f,%.1f,", (double)t->unmux.p99 / 1e3, t->promised_p99 / 1e3,
            (double)t->one_read.p99 / 1e3);
    fprintf(csv, "%" PRIu64 ",%" PRIu64 ",%.2f,%d,", t->unmux.lines, t->one_read.lines,
            t->promised_share, t->is_kept);
    fprintf(csv, "%.1f,%.1f\n", t->unmux.lateness / 1e3, t->one_read.lateness / 1e3);
}

static void parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"loads", required_argument, NULL, 'n'},  {"seed", required_argument, NULL, 's'},
        {"slow-senders", no_argument, NULL, 'w'}, {"csv", required_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},         {0}};

    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (option == 'n' && !parse_size(optarg, 1, UINT32_MAX, &options.loads))
            errx(2, "--loads takes a number from 1 up, not %s", optarg);
        if (option == 's' && !parse_size(optarg, 0, UINT64_MAX, &options.seed))
            errx(2, "--seed takes a number, not %s", optarg);
        if (option == 'w')
            options.slow_senders = true;
        if (option == 'c')
            options.csv = optarg;
        if (option == 'h' || option == '?') {
            fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? 0 : 2);
        }
    }
    if (optind < argc)
        errx(2, "unexpected argument %s; see --help", argv[optind]);
}

int main(int argc, char **argv)
{
    parse_options(argc, argv);

    const char *path = options.csv ? options.csv : "/dev/null";
    FILE *csv = fopen(path, "w");
    uint64_t random = options.seed;
    uint64_t kept = 0;

    if (!csv)
        err(1, "%s", path);
    fputs(columns, csv);
    for (uint64_t i = 0; i < options.loads; i++) {
        trial t = draw_trial(&random);

        judge(&t);
        write_row(csv, &t);
        if (t.is_kept)
            kept++;
        else
            print_miss(&t);
    }
    printf("The queue kept its promise in %" PRIu64 " of %" PRIu64 " loads.\n", kept,
           options.loads);
    if (ferror(csv) || fclose(csv) != 0)
        err(1, "%s", path);
    return 0;
}
