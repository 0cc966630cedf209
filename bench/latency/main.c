/* While one thread drains busy connections, how long does a quiet one wait?
 * docs/benchmarks.md has the method. */
#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bench/allocate.h"
#include "cores.h"
#include "feeder.h"
#include "programs/common/stdout.h"
#include "run.h"
#include "settings.h"
#include "sink.h"

static bool raise_descriptor_limit(void)
{
    const uint64_t needed = 2 * (settings.connections + QUIET_CONNECTIONS) + 32;
    struct rlimit limit;

    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_max < needed) {
        warnx("skipping %s: %" PRIu64 " connections need %" PRIu64
              " descriptors, and the limit is %" PRIu64 ": raise ulimit -n, or lower --connections",
              settings.label, settings.connections, needed, (uint64_t)limit.rlim_max);
        return false;
    }
    if (limit.rlim_cur < needed)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){needed, limit.rlim_max});
    return true;
}

/* The lines a second to offer. A ramp is centred on the most that the loop can take. */
static double rate_to_offer(const traffic *load)
{
    const strategy capped = strategy_named("capped");

    if (!settings.ramp)
        return (double)settings.rate;
    return fmax(1, run(&capped, load, 0).bytes_per_s / load->line_size);
}

static void compare_strategies(const traffic *load)
{
    static comparison c;
    static strategy chosen[MOST_STRATEGIES];
    const size_t count = choose_strategies(chosen), repeats = settings.repeats;
    const double rate = rate_to_offer(load);
    result *runs = allocate(count * repeats, sizeof *runs);
    size_t baseline = 0;

    print_question();
    /* Interleaved, forwards and then backwards, so that neither noise nor drift falls on one. */
    for (size_t r = 0; r < repeats; r++) {
        if (isatty(STDERR_FILENO))
            fprintf(stderr, "run %zu of %zu\r", r + 1, repeats);
        for (size_t n = 0; n < count; n++) {
            const size_t i = r % 2 ? count - 1 - n : n;

            runs[i * repeats + r] = run(&chosen[i], load, rate);
        }
    }
    while (chosen[baseline].unloaded && baseline + 1 < count)
        baseline++;
    c = (comparison){.count = count, .baseline = &c.rows[baseline], .line_size = load->line_size};
    for (size_t i = 0; i < count; i++)
        c.rows[i] = summarise(&chosen[i], &runs[i * repeats], &runs[baseline * repeats], repeats);
    free(runs);

    print_table(&c);
    if (!settings.tables_only) {
        print_legend();
        print_advice(stdout, &c);
    }
    fflush(stdout); /* before the files, which may go to the same pipe */
    write_files(&c);
}

int main(int argc, char **argv)
{
    static traffic load;
    bool measured = false;

    atexit(check_stdout);
    parse_settings(argc, argv);
    load = settings.input ? traffic_load(settings.input, settings.late_joiner)
                          : traffic_generate(settings.workload, settings.late_joiner);
    open_files();
    if (count_cores() < 2)
        warnx("with one core, the feeder competes with the loop, and every wait is too long");
    sink_calibrate();
    while (next_scenario()) {
        if (!raise_descriptor_limit())
            continue;
        compare_strategies(&load);
        measured = true;
    }
    close_files();
    return measured ? EXIT_SUCCESS : EXIT_FAILURE;
}
