#include "io.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct file {
    const char *name;
    int fd;
    struct stat id;
    bool opened;
    unmux_output buffer;
} file;

static _Alignas(64) uint8_t in_bytes[READ_SIZE], out_bytes[READ_SIZE], err_bytes[READ_SIZE];
static file in, out, own_err, separate_err;
static file *files[] = {[UNMUX_STDOUT] = &out, [UNMUX_STDERR] = &separate_err};

/* After a failed call: waits if that would help, and otherwise gives up. */
static void wait_to_retry(const file *f, short event)
{
    if (errno == EAGAIN)
        poll(&(struct pollfd){.fd = f->fd, .events = event}, 1, -1);
    else if (errno != EINTR)
        err(EXIT_IO, "%s", f->name);
}

static void write_all(const file *f, const uint8_t *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t n = write(f->fd, data + done, size - done);

        if (n < 0)
            wait_to_retry(f, POLLOUT);
        else
            done += (size_t)n;
    }
}

static void flush(file *f)
{
    write_all(f, f->buffer.data, f->buffer.size);
    f->buffer.size = 0;
}

static file identify(file f)
{
    if (f.fd < 0 || fstat(f.fd, &f.id) != 0)
        err(EXIT_IO, "%s", f.name);
    return f;
}

static file open_file(const char *path, int flags)
{
    return identify((file){.name = path, .fd = open(path, flags, 0666), .opened = true});
}

static bool same(const file *a, const file *b)
{
    return a->id.st_dev == b->id.st_dev && a->id.st_ino == b->id.st_ino;
}

static file open_output(const char *path)
{
    if (strcmp(path, "-") == 0)
        return identify((file){.name = "standard output", .fd = STDOUT_FILENO});
    return open_file(path, O_WRONLY | O_CREAT);
}

void io_open(const options *o, unmux_splitter *splitter)
{
    file *const outputs[] = {&out, &separate_err};

    own_err = identify((file){.name = "standard error", .fd = STDERR_FILENO});
    in = o->input ? open_file(o->input, O_RDONLY)
                  : identify((file){.name = "standard input", .fd = STDIN_FILENO});
    out = open_output(o->out ? o->out : "-");
    separate_err = o->err ? open_output(o->err) : own_err;

    /* Nothing is emptied until neither output has turned out to be the input. */
    for (int i = 0; i < 2; i++)
        if (S_ISREG(in.id.st_mode) && same(outputs[i], &in))
            errx(EXIT_USAGE, "%s is both the input and an output", in.name);
    for (int i = 0; i < 2; i++)
        if (outputs[i]->opened && S_ISREG(outputs[i]->id.st_mode) && ftruncate(outputs[i]->fd, 0))
            err(EXIT_IO, "%s", outputs[i]->name);

    if (same(&out, &separate_err))
        files[UNMUX_STDERR] = &out;
    out.buffer = (unmux_output){out_bytes, 0, sizeof out_bytes};
    separate_err.buffer = (unmux_output){err_bytes, 0, sizeof err_bytes};
    splitter->out = &out.buffer;
    splitter->err = &files[UNMUX_STDERR]->buffer;
}

void io_close(void)
{
    io_flush();
    /* A network file system may report a full disk only now. */
    if (close(out.fd) != 0)
        err(EXIT_IO, "%s", out.name);
    if (separate_err.opened && close(separate_err.fd) != 0)
        err(EXIT_IO, "%s", separate_err.name);
}

unmux_input io_read(void)
{
    ssize_t n;

    while ((n = read(in.fd, in_bytes, sizeof in_bytes)) < 0)
        wait_to_retry(&in, POLLIN);
    return (unmux_input){in_bytes, (size_t)n};
}

void io_put(unmux_stream stream, const void *data, size_t size)
{
    file *f = files[stream];

    if (size > f->buffer.capacity - f->buffer.size) {
        flush(f);
        write_all(f, data, size);
    } else {
        uint8_t *end = f->buffer.data + f->buffer.size;

        f->buffer.size += size;
        memcpy(end, data, size);
    }
}

void io_flush(void)
{
    flush(&out);
    flush(files[UNMUX_STDERR]);
}

void io_tell(const void *data, size_t size)
{
    io_flush();
    write_all(&own_err, data, size);
}

void io_tellf(const char *format, ...)
{
    char text[512];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    io_tell(text, strlen(text));
}
