/* Usage: latency-run [STRATEGY TURN_NS]...
 * The measuring half of build/latency. It makes one run for each pair of arguments, and prints what
 * it saw, for figures.py. With no arguments it describes the strategies, for strategy.py. */
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cores.h"
#include "run.h"
#include "settings.h"
#include "sink.h"

static strategy *known;

void register_strategy(strategy *s)
{
    s->next = known;
    known = s;
}

strategy strategy_named(const char *name)
{
    for (const strategy *s = known; s; s = s->next)
        if (strcmp(s->name, name) == 0)
            return *s;
    errx(EXIT_FAILURE, "no strategy is named '%s'", name);
}

static void describe_strategies(void)
{
    printf("%d %d\n", UNMUX_TURN_BYTES, UNMUX_TURN_FRAMES);
    for (const strategy *s = known; s; s = s->next)
        printf("%s\t%s\t%s\t%d\t%llu\t%d\t%d\n", s->name, s->about, s->advice ? s->advice : "",
               s->order, (unsigned long long)s->turn_ns, s->unloaded, s->backlog_only);
}

/* Each run has its own loop and its own peak memory. */
static void run_in_new_process(const strategy *s, const traffic *load)
{
    const pid_t child = fork();
    int status;

    if (child == 0) {
        run(s, load);
        _exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(EXIT_FAILURE, "starting a run");
    if (status != 0)
        errx(EXIT_FAILURE, "the run of %s failed", s->name);
}

int main(int argc, char **argv)
{
    static traffic load;

    if (argc == 1) {
        describe_strategies();
        return EXIT_SUCCESS;
    }
    if (*text_setting("input"))
        load = traffic_load(text_setting("input"), setting("late_joiner"));
    else
        load = traffic_generate(text_setting("workload"), setting("late_joiner"));
    if (count_cores() < 2)
        warnx("with one core, the feeder competes with the loop, and every wait is too long");
    sink_calibrate();

    for (int i = 1; i + 1 < argc; i += 2) {
        strategy s = strategy_named(argv[i]);

        if (isatty(STDERR_FILENO))
            fprintf(stderr, "run %d of %d\r", 1 + i / 2, argc / 2);
        s.turn_ns = strtoull(argv[i + 1], NULL, 10);
        run_in_new_process(&s, &load);
    }
    return EXIT_SUCCESS;
}
