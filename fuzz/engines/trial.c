/* With FUZZ_TRIALS set, a libFuzzer target serves fuzz/campaign/trials.py instead of fuzzing. Each
 * input runs in a child process, so that a failure costs a fork and not a new start.
 *
 * A request on stdin is followed by its input. The answer is whatever the child prints, and then a
 * line with its wait status. */
#include <err.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/harness/harness.h"

typedef struct request {
    struct timeval patience; /* of processor time */
    size_t size;
} request;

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

static int run_in_child(const request *r, const uint8_t *data)
{
    const pid_t child = fork();
    int status;

    if (child == 0) {
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value = r->patience}, NULL);
        run_and_exit(data, r->size);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(EXIT_FAILURE, "cannot run a child");
    return status;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer chose the type */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    request r;

    (void)argc;
    (void)argv;
    if (!getenv("FUZZ_TRIALS"))
        return 0;
    while (fread(&r, sizeof r, 1, stdin) == 1) {
        uint8_t *data = malloc(r.size);

        if (!data || fread(data, 1, r.size, stdin) != r.size)
            errx(EXIT_FAILURE, "cannot read an input of %zu bytes", r.size);
        fprintf(stderr, "\nTRIAL ENDED %d\n", run_in_child(&r, data));
        free(data);
    }
    _exit(0);
}
