/* While one thread drains busy connections, how long does a quiet one wait?
 * REPORT.md has the method. */
#include <inttypes.h>
#include <sys/resource.h>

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
              settings.scenario, settings.connections, needed, (uint64_t)limit.rlim_max);
        return false;
    }
    if (limit.rlim_cur < needed)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){needed, limit.rlim_max});
    return true;
}

static void compare_drains(const script *load)
{
    static table t;
    static drain chosen[MOST_DRAINS];
    const size_t count = choose_drains(chosen), repeats = settings.repeats;
    const double pace = settings.ramp ? run(&capped_drain, load, 0).bytes_per_s
                                      : (double)settings.rate * load->line_size;
    result *runs = allocate(count * repeats, sizeof *runs);
    size_t baseline = 0;

    /* Interleaved, forwards and then backwards, so that neither noise nor drift falls on one. */
    for (size_t r = 0; r < repeats; r++) {
        fprintf(stderr, "%s, run %zu of %zu:", settings.scenario, r + 1, repeats);
        for (size_t n = 0; n < count; n++) {
            const size_t i = r % 2 ? count - 1 - n : n;

            fprintf(stderr, " %s", chosen[i].name);
            runs[i * repeats + r] = run(&chosen[i], load, pace);
        }
        fputc('\n', stderr);
    }
    while (chosen[baseline].unloaded && baseline + 1 < count)
        baseline++;
    t = (table){.count = count, .baseline = &t.rows[baseline], .line_size = load->line_size};
    for (size_t i = 0; i < count; i++)
        t.rows[i] = summarise(&chosen[i], &runs[i * repeats], &runs[baseline * repeats], repeats);
    free(runs);
    print_table(&t);
    print_advice(&t);
    fflush(stdout); /* before the next scenario's progress, where both go to one pipe */
    write_files(&t);
}

int main(int argc, char **argv)
{
    static script load;
    bool measured = false;

    atexit(check_stdout);
    parse_settings(argc, argv);
    load = settings.input ? script_load(settings.input, settings.late_joiner)
                          : script_generate(settings.workload, settings.late_joiner);
    open_files();
    if (count_cores() < 2)
        warnx("with one core, the feeder competes with the loop, and every wait is too long");
    sink_calibrate();
    while (next_scenario()) {
        if (!raise_descriptor_limit())
            continue;
        compare_drains(&load);
        measured = true;
    }
    close_files();
    return measured ? EXIT_SUCCESS : EXIT_FAILURE;
}
