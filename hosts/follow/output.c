#include "output.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

static char buffer[LONGEST_LABEL + LONGEST_LINE + 1];
static size_t used, written;
static int target = STDOUT_FILENO; /* where the buffer's bytes go */
static bool stalled;

static uv_poll_t polls[STDERR_FILENO + 1];
static int original_flags[STDERR_FILENO + 1];
static void (*on_resume)(void);

static void restore_flags(void)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        fcntl(fd, F_SETFL, original_flags[fd]);
}

static void die(int number)
{
    restore_flags(); /* whoever else writes to the pipe expects it to block */
    signal(number, SIG_DFL);
    raise(number);
}

void output_open(void (*resume)(void))
{
    static const int signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};

    on_resume = resume;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        original_flags[fd] = fcntl(fd, F_GETFL);
    atexit(restore_flags);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if (signal(signals[i], SIG_IGN) != SIG_IGN)
            signal(signals[i], die);
    /* This makes pipes non-blocking. It declines files, which never make a writer wait. A terminal
     * is shared with the shell, so it is left as it was. */
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (uv_poll_init(uv_default_loop(), &polls[fd], fd) == 0 && isatty(fd))
            fcntl(fd, F_SETFL, original_flags[fd]);
}

static void on_writable(uv_poll_t *poll, int status, int events)
{
    (void)status; /* the next write reports it */
    (void)events;
    uv_poll_stop(poll);
    stalled = false;
    if (output_flush())
        on_resume();
}

bool output_flush(void)
{
    while (written < used && !stalled) {
        const ssize_t n = write(target, buffer + written, used - written);

        if (n >= 0)
            written += (size_t)n;
        else if (errno == EAGAIN && uv_poll_start(&polls[target], UV_WRITABLE, on_writable) == 0)
            stalled = true;
        else if (errno != EINTR)
            err(EXIT_FAILURE, "cannot write the output");
    }
    if (!stalled)
        used = written = 0;
    return !stalled;
}

bool output_stalled(void)
{
    return stalled;
}

bool output_line(int fd, const char *label, const void *text, size_t size)
{
    const bool fits = fd == target && strlen(label) + size < sizeof buffer - used;

    if (!fits && !output_flush())
        return false;
    char *end = stpcpy(buffer + used, label);
    memcpy(end, text, size);
    end += size;
    if (end[-1] != '\n')
        *end++ = '\n';
    used = (size_t)(end - buffer);
    target = fd;
    return true;
}
