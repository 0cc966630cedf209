/* While one thread drains busy connections, how long does a quiet one wait?
 * REPORT.md has the method. */
#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bench/allocate.h"
#include "cores.h"
#include "feeder.h"
#include "run.h"
#include "settings.h"
#include "sink.h"

const drain *const drains[DRAINS] = {&idle_drain,      &greedy_drain, &capped_drain,
                                     &one_read_drain,  &timer_drain,  &immediate_drain,
                                     &microtask_drain, &pool_drain,   &fair_drain};

static size_t choose_drains(const drain *chosen[DRAINS])
{
    bool wanted[DRAINS] = {false};
    size_t count = 0;

    for (const char *name = settings.drains; name;) {
        const size_t size = strcspn(name, ",");
        int i = 0;

        while (i < DRAINS && (strncmp(drains[i]->name, name, size) != 0 || drains[i]->name[size]))
            i++;
        if (i == DRAINS)
            errx(EXIT_USAGE, "no drain is named '%.*s'; --help lists them", (int)size, name);
        wanted[i] = true;
        name = name[size] ? name + size + 1 : NULL;
    }
    for (int i = 0; i < DRAINS; i++)
        if (wanted[i] || !settings.drains)
            chosen[count++] = drains[i];
    return count;
}

static void raise_descriptor_limit(void)
{
    const uint64_t needed = 2 * (settings.connections + QUIET_CONNECTIONS) + 32;
    struct rlimit limit;

    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_max < needed)
        errx(EXIT_FAILURE,
             "%" PRIu64 " connections need %" PRIu64 " descriptors, and the limit is %" PRIu64
             ": raise ulimit -n, or lower --connections",
             settings.connections, needed, (uint64_t)limit.rlim_max);
    if (limit.rlim_cur < needed)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){needed, limit.rlim_max});
}

int main(int argc, char **argv)
{
    static summary rows[DRAINS];
    static script load;
    const drain *chosen[DRAINS];

    parse_settings(argc, argv);
    const size_t count = choose_drains(chosen), repeats = settings.repeats;
    raise_descriptor_limit();
    load = settings.input ? script_load(settings.input, settings.late_joiner)
                          : script_generate(settings.workload, settings.late_joiner);
    open_files();
    if (count_cores() < 2)
        warnx("with one core, the feeder competes with the loop, and every wait is too long");
    sink_calibrate();

    const double capacity = settings.ramp ? run(&capped_drain, &load, 0).bytes_per_s : 0;
    result *runs = allocate(count * repeats, sizeof *runs);
    /* Interleaved, so that a noisy moment does not fall on one drain. */
    for (size_t r = 0; r < repeats; r++) {
        fprintf(stderr, "Run %zu of %zu:", r + 1, repeats);
        for (size_t i = 0; i < count; i++) {
            fprintf(stderr, " %s", chosen[i]->name);
            runs[i * repeats + r] = run(chosen[i], &load, capacity);
        }
        fputc('\n', stderr);
    }
    for (size_t i = 0; i < count; i++)
        rows[i] = summarise(chosen[i], &runs[i * repeats], repeats);
    free(runs);
    print_table(rows, count);
    write_files(rows, count);
    return EXIT_SUCCESS;
}
