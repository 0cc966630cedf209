/* With FUZZ_TRIALS set, a libFuzzer target serves fuzz/campaign/trials.py instead of fuzzing. Each
 * input runs in a child process, so that a failure costs a fork and not a new start.
 *
 * A request on stdin is a size_t and that many bytes. The answer is whatever the child prints, and
 * then a line with its wait status. */
#include <err.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/harness/harness.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizers' name; gcc lacks its header */
size_t __sanitizer_get_current_allocated_bytes(void);
int LLVMFuzzerInitialize(int *argc, char ***argv);

static bool grows_the_heap(const uint8_t *data, size_t size)
{
    const size_t before = __sanitizer_get_current_allocated_bytes();

    LLVMFuzzerTestOneInput(data, size);
    return __sanitizer_get_current_allocated_bytes() > before;
}

/* exit() looks for leaks, which takes far longer than a run. A cache grows only the first time. */
static _Noreturn void run_and_exit(const uint8_t *data, size_t size)
{
    for (int i = 0; i < 2; i++)
        if (!grows_the_heap(data, size))
            _exit(0);
    exit(0);
}

static int run_in_child(const uint8_t *data, size_t size)
{
    static struct itimerval patience = {.it_value.tv_sec = 3}; /* of processor time */
    const pid_t child = fork();
    int status;

    if (child == 0) {
        setitimer(ITIMER_PROF, &patience, NULL);
        run_and_exit(data, size);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(EXIT_FAILURE, "cannot run a child");
    /* Where there is one hang there are many, and each would cost the whole wait. */
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF)
        patience.it_value = (struct timeval){.tv_usec = 300000};
    return status;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer chose the type */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    size_t size;

    (void)argc;
    (void)argv;
    if (!getenv("FUZZ_TRIALS"))
        return 0;
    while (fread(&size, sizeof size, 1, stdin) == 1) {
        uint8_t *data = malloc(size);

        if (!data || fread(data, 1, size, stdin) != size)
            errx(EXIT_FAILURE, "cannot read an input of %zu bytes", size);
        fprintf(stderr, "\nTRIAL ENDED %d\n", run_in_child(data, size));
        free(data);
    }
    _exit(0);
}
