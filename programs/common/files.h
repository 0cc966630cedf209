/* Files named on a command line. Each call exits with a message if it cannot do its job, and then
 * has changed no file. */
#ifndef COMMON_FILES_H
#define COMMON_FILES_H

#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "size.h"

typedef struct file {
    const char *name;
    int fd;      /* -1 until it is open */
    bool opened; /* by name, so not the caller's own descriptor */
    bool exists;
    struct stat id;
} file;

static inline bool same_file(const file *a, const file *b)
{
    return a->exists && b->exists && a->id.st_dev == b->id.st_dev && a->id.st_ino == b->id.st_ino;
}

/* Whether writing to `output` would damage `other`. Terminals, sockets and /dev/null can be shared.
 */
static inline bool overwrites(const file *output, const file *other)
{
    return same_file(output, other) && (S_ISREG(other->id.st_mode) || S_ISFIFO(other->id.st_mode));
}

/* A descriptor that the caller passed in, or left closed. */
static inline file inherited(int fd, const char *name)
{
    file f = {.name = name, .fd = fd};

    f.exists = fstat(fd, &f.id) == 0;
    return f;
}

/* `access` is O_RDONLY or O_WRONLY. */
static inline void require_open(const file *f, int access)
{
    const int mode = fcntl(f->fd, F_GETFL) & O_ACCMODE;

    if (!f->exists)
        errx(EXIT_FAILURE, "%s is closed", f->name);
    if (mode != access && mode != O_RDWR)
        errx(EXIT_FAILURE, "%s is not open for %s", f->name,
             access == O_RDONLY ? "reading" : "writing");
}

/* Keeps clear of a closed standard descriptor, or what is meant for that would reach this file. */
static inline bool open_file(file *f, int flags)
{
    f->fd = open(f->name, flags, 0666);
    if (f->fd >= 0 && f->fd <= STDERR_FILENO) {
        const int standard = f->fd;

        f->fd = fcntl(standard, F_DUPFD, STDERR_FILENO + 1);
        close(standard);
    }
    f->opened = f->fd >= 0 && fstat(f->fd, &f->id) == 0;
    f->exists |= f->opened;
    return f->opened;
}

/* Looks at an output without opening it. A path to one of the caller's descriptors stands for that
 * descriptor: opened anew, it would lose its position and O_APPEND. */
static inline file find_output(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    file f = {.name = path, .fd = -1};
    uint64_t fd;

    for (int i = 0; i < 2; i++)
        if (strncmp(path, folders[i], strlen(folders[i])) == 0 &&
            parse_size(path + strlen(folders[i]), 0, INT_MAX, &fd))
            return inherited((int)fd, path);
    f.exists = stat(path, &f.id) == 0;
    for (int standard = STDOUT_FILENO; standard <= STDERR_FILENO; standard++) {
        const file own = inherited(standard, path);

        if (same_file(&f, &own) && !S_ISCHR(f.id.st_mode))
            return own;
    }
    return f;
}

/* Opens both outputs or neither, and only then empties them. One with no name is left out. */
static inline void open_outputs(file outputs[2])
{
    char made[PATH_MAX] = "";

    for (file *f = outputs; f < outputs + 2; f++)
        if (f->name && f->fd >= 0)
            require_open(f, O_WRONLY);
    for (file *f = outputs; f < outputs + 2; f++) {
        const bool existed = f->exists;

        if (f->name && f->fd < 0 && !open_file(f, O_WRONLY | O_CREAT)) {
            warn("%s", f->name);
            if (*made)
                unlink(made);
            exit(EXIT_FAILURE);
        }
        if (f->opened && !existed && !realpath(f->name, made))
            *made = '\0';
    }
    for (file *f = outputs; f < outputs + 2; f++)
        if (f->opened && S_ISREG(f->id.st_mode) && ftruncate(f->fd, 0) != 0)
            err(EXIT_FAILURE, "%s", f->name);
}

#endif
