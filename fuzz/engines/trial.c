#include "trial.h"

#include <err.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/harness/harness.h"

enum {
    STACK_FRAMES = 5, /* enough to get past abort() or a sanitizer's memcpy() */
    REPORT_SIZE = 1 << 16
};

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizers' name; gcc lacks its header */
size_t __sanitizer_get_current_allocated_bytes(void);

input *new_input(size_t capacity)
{
    input *in = mmap(NULL, sizeof *in + capacity, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (in == MAP_FAILED)
        err(EXIT_TROUBLE, "cannot hold %zu bytes", capacity);
    return in;
}

input *read_input(const char *path, size_t spare_capacity)
{
    FILE *file = fopen(path, "rb");
    const long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;

    if (size < 0 || fseek(file, 0, SEEK_SET) != 0)
        err(EXIT_TROUBLE, "%s", path);
    input *in = new_input((size_t)size + spare_capacity);

    in->size = (size_t)size;
    if (fread(in->data, 1, in->size, file) != in->size)
        err(EXIT_TROUBLE, "%s", path);
    fclose(file);
    return in;
}

void copy_input(input *to, const input *from)
{
    memcpy(to, from, sizeof *from + from->size);
}

static bool grows_the_heap(const input *in)
{
    const size_t before = __sanitizer_get_current_allocated_bytes();

    LLVMFuzzerTestOneInput(in->data, in->size);
    return __sanitizer_get_current_allocated_bytes() > before;
}

/* exit() looks for leaks, which takes far longer than a run. A cache grows only the first time. */
void run_target(input *in)
{
    for (int i = 0; i < 2; i++)
        if (!grows_the_heap(in))
            return;
    exit(0);
}

static void append(signature *s, const char *text, size_t size)
{
    const size_t used = strlen(s->text);

    snprintf(s->text + used, sizeof s->text - used, "%.*s", (int)size, text);
}

/* A failed check and UBSan both start a line with the file and the line number. */
static bool name_place(signature *s, const char *report, const char *words)
{
    const char *end = strstr(report, words);
    const char *start = end;

    if (!end)
        return false;
    while (start > report && start[-1] != '\n')
        start--;
    append(s, start, (size_t)(end - start));
    return true;
}

/* Frames are named by their offsets in the program, which are the same in every process. */
static bool name_stack(signature *s, const char *report)
{
    const char *at = strstr(report, "ERROR: ");

    if (!at)
        at = strstr(report, "WARNING: MemorySanitizer");
    if (!at || !(at = strstr(at, "Sanitizer: ")))
        return false;
    at += strlen("Sanitizer: ");
    append(s, at, strcspn(at, " \n"));
    for (int i = 0; i < STACK_FRAMES && (at = strstr(at + 1, "+0x")); i++)
        append(s, at, strcspn(at, ")\n"));
    return true;
}

static signature name_failure(int status, int log)
{
    static char report[REPORT_SIZE + 1];
    const off_t end = lseek(log, 0, SEEK_END);
    const ssize_t size = pread(log, report, REPORT_SIZE, end > REPORT_SIZE ? end - REPORT_SIZE : 0);
    signature s = {0};

    if (size < 0)
        err(EXIT_TROUBLE, "cannot read a child's report");
    report[size] = '\0';
    if (!name_place(&s, report, ": CHECK failed") && !name_place(&s, report, ": runtime error") &&
        !name_stack(&s, report))
        snprintf(s.text, sizeof s.text, "status %d", status);
    return s;
}

static _Noreturn void be_the_child(job *work, input *in, int log, const struct itimerval *patience)
{
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    setitimer(ITIMER_PROF, patience, NULL);
    work(in);
    _exit(0);
}

signature run_in_child(job *work, input *in)
{
    static struct itimerval patience = {.it_value.tv_sec = 3}; /* of processor time */
    const int log = memfd_create("report", 0);
    signature result = {0};
    int status;

    fflush(stdout);
    const pid_t child = log < 0 ? -1 : fork();

    if (child == 0)
        be_the_child(work, in, log, &patience);
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(EXIT_TROUBLE, "cannot run a child");
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF) {
        /* Where there is one hang there are many, and each would cost the whole wait. */
        patience.it_value = (struct timeval){.tv_usec = 300000};
        result = (signature){"hang"};
    } else if (status != 0) {
        result = name_failure(status, log);
    }
    close(log);
    return result;
}
