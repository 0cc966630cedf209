/* Linked into a copy of the filter with --wrap. Reads return one byte, writes are short, and both
 * are often interrupted or told to wait. */
#include <errno.h>
#include <stdbool.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
ssize_t __real_read(int fd, void *data, size_t size);
ssize_t __real_write(int fd, const void *data, size_t size);

static bool fails(void)
{
    static unsigned calls;

    errno = ++calls % 2 ? EINTR : EAGAIN;
    return calls % 7 == 1;
}

ssize_t __wrap_read(int fd, void *data, size_t size)
{
    return fails() ? -1 : __real_read(fd, data, size > 0);
}

ssize_t __wrap_write(int fd, const void *data, size_t size)
{
    return fails() ? -1 : __real_write(fd, data, (size + 1) / 2);
}
/* NOLINTEND(bugprone-reserved-identifier) */
