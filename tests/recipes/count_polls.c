/* Linked with --wrap, this counts a program's sleeps, and its spins: polls that neither sleep nor
 * follow any progress. It writes the two numbers to the file `polls` when the program exits. */
#include <stdbool.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
ssize_t __real_read(int fd, void *data, size_t size);
ssize_t __real_write(int fd, const void *data, size_t size);
int __real_epoll_wait(int fd, struct epoll_event *events, int most, int timeout);

static unsigned long sleeps, spins;
static bool progress;

static ssize_t note(ssize_t moved)
{
    progress |= moved >= 0;
    return moved;
}

ssize_t __wrap_read(int fd, void *data, size_t size)
{
    return note(__real_read(fd, data, size));
}

ssize_t __wrap_write(int fd, const void *data, size_t size)
{
    return note(__real_write(fd, data, size));
}

int __wrap_epoll_wait(int fd, struct epoll_event *events, int most, int timeout)
{
    const int ready = __real_epoll_wait(fd, events, most, 0);
    const bool sleep = ready == 0 && timeout != 0;

    sleeps += sleep;
    spins += !sleep && !progress;
    progress = false;
    return sleep ? __real_epoll_wait(fd, events, most, timeout) : ready;
}
/* NOLINTEND(bugprone-reserved-identifier) */

__attribute__((destructor)) static void report(void)
{
    FILE *file = fopen("polls", "w");

    if (file) {
        fprintf(file, "%lu %lu\n", sleeps, spins);
        fclose(file);
    }
}
