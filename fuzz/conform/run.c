#include "run.h"

#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "resident.h"

enum {
    LONGEST_WRITE = 65536, /* what an empty pipe takes at once */
    MESSAGE_ROOM = 1 << 20,
    SHORTEST_NAP_NS = 20000,
    LONGEST_NAP_NS = 1000000
};

static const double weighing_interval = 0.02;

static volatile sig_atomic_t group; /* of the running decoder, or 0 */

double now(void)
{
    struct timespec t;

    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec / 1e9;
}

/* A terminal's signals do not reach another process group. */
static void stop_both(int number)
{
    if (group)
        kill(-group, SIGKILL);
    signal(number, SIG_DFL);
    raise(number);
}

/* Gives our ends of the decoder's stdin, stdout and stderr. */
static void start(const char *command, int ours[3])
{
    int theirs[3];

    for (int fd = 0; fd < 3; fd++) {
        int ends[2];

        if (pipe2(ends, O_CLOEXEC) != 0)
            err(EXIT_TROUBLE, "cannot make a pipe");
        ours[fd] = ends[fd == STDIN_FILENO];
        theirs[fd] = ends[fd != STDIN_FILENO];
        fcntl(ours[fd], F_SETFL, O_NONBLOCK);
    }
    for (const int *number = (const int[]){SIGHUP, SIGINT, SIGQUIT, SIGTERM, 0}; *number; number++)
        if (signal(*number, stop_both) == SIG_IGN)
            signal(*number, SIG_IGN);

    const pid_t child = fork();
    if (child < 0)
        err(EXIT_TROUBLE, "cannot start the decoder");
    setpgid(child, 0); /* in both, since either may run first */
    if (child == 0) {
        for (int fd = 0; fd < 3; fd++)
            dup2(theirs[fd], fd);
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    group = child;
    for (int fd = 0; fd < 3; fd++)
        close(theirs[fd]);
}

static void hang_up(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Writes up to the next cut, if the pipe is empty. Returns whether it did anything. */
static bool feed(int *fd, const input *in, size_t *sent)
{
    size_t size = 1;
    int unread;

    if (*fd < 0 || ioctl(*fd, FIONREAD, &unread) != 0 || unread > 0)
        return false;
    if (*sent == in->wire.size) {
        hang_up(fd);
        return true;
    }
    while (size < LONGEST_WRITE && *sent + size < in->wire.size && !in->cuts.data[*sent + size])
        size++;

    const ssize_t n = write(*fd, in->wire.data + *sent, size);
    if (n < 0)
        hang_up(fd); /* the decoder has stopped reading */
    else
        *sent += (size_t)n;
    return true;
}

/* Returns whether there was anything to read. */
static bool collect(int *fd, bytes *output, size_t limit)
{
    static uint8_t block[65536];
    const ssize_t n = *fd < 0 ? -1 : read(*fd, block, sizeof block);

    if (n == 0)
        hang_up(fd);
    if (n > 0 && output->size < limit)
        append(output, block, (size_t)n);
    return n >= 0;
}

/* Leaves it unreaped, so that the group's number cannot pass to another process. */
static bool has_exited(void)
{
    siginfo_t info = {0};

    return waitid(P_PID, (id_t)group, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static void finish(run *r)
{
    const pid_t child = group;
    struct rusage usage;
    int status;

    kill(-child, SIGKILL);
    group = 0;
    if (wait4(child, &status, 0, &usage) < 0)
        err(EXIT_TROUBLE, "cannot wait for the decoder");
    r->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    note_final_peak(&usage, &r->peak);
}

void run_decoder(const decoder *d, const input *in, run *r)
{
    const double deadline = now() + (double)d->seconds;
    double weighed = now();
    long nap = SHORTEST_NAP_NS;
    size_t sent = 0;
    int fds[3];

    r->output[0].size = r->output[1].size = r->peak = 0;
    r->timed_out = false;
    start(d->command, fds);
    signal(SIGPIPE, SIG_IGN);
    while ((fds[1] >= 0 || fds[2] >= 0 || !has_exited()) && !r->timed_out && r->peak <= d->memory) {
        bool busy = feed(&fds[0], in, &sent);

        for (int i = 0; i < 2; i++)
            busy |= collect(&fds[i + 1], &r->output[i], in->wire.size + MESSAGE_ROOM);
        /* No event says that a pipe has become empty, so look again soon. */
        nap = busy ? SHORTEST_NAP_NS : nap < LONGEST_NAP_NS ? 2 * nap : nap;
        ppoll((struct pollfd[]){{fds[1], POLLIN, 0}, {fds[2], POLLIN, 0}}, 2,
              &(struct timespec){.tv_nsec = nap}, NULL);
        if (now() > weighed + weighing_interval) {
            note_peak(group, &r->peak);
            weighed = now();
        }
        r->timed_out = now() > deadline;
    }
    signal(SIGPIPE, SIG_DFL);
    finish(r);
    for (int fd = 0; fd < 3; fd++)
        hang_up(&fds[fd]);
}
