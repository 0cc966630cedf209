#include "io.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>

#include "programs/common/files.h"

static _Alignas(64) uint8_t in_bytes[READ_SIZE], out_bytes[READ_SIZE], err_bytes[READ_SIZE];
static file in, own_err, outputs[2];
static unmux_output buffers[2] = {{out_bytes, 0, READ_SIZE}, {err_bytes, 0, READ_SIZE}};
static int output_of[] = {[UNMUX_STDOUT] = 0, [UNMUX_STDERR] = 1};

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

static void flush(int output)
{
    write_all(&outputs[output], buffers[output].data, buffers[output].size);
    buffers[output].size = 0;
}

static file choose_output(const char *path, file otherwise)
{
    if (path && strcmp(path, "-") == 0)
        return inherited(STDOUT_FILENO, "standard output");
    return path ? find_output(path) : otherwise;
}

static void spare_input(const file *output)
{
    if (!overwrites(output, &in))
        return;
    /* If even the refusal would land in the input, only a terminal can be told. */
    if (overwrites(&own_err, &in) &&
        (!isatty(STDOUT_FILENO) || dup2(STDOUT_FILENO, own_err.fd) < 0))
        exit(EXIT_USAGE);
    errx(EXIT_USAGE, "%s is both the input and an output", in.name);
}

static void open_input(const char *path)
{
    in = path ? (file){.name = path} : inherited(STDIN_FILENO, "standard input");
    if (path && !open_file(&in, O_RDONLY))
        err(EXIT_IO, "%s", path);
    spare_input(&own_err);
    require_open(&in, O_RDONLY);
    if (S_ISDIR(in.id.st_mode))
        errx(EXIT_IO, "%s: %s", in.name, strerror(EISDIR));
}

void io_open(const options *o, unmux_splitter *splitter)
{
    own_err = inherited(STDERR_FILENO, "standard error");
    outputs[0] = choose_output(o->out, inherited(STDOUT_FILENO, "standard output"));
    outputs[1] = choose_output(o->err, own_err);
    open_input(o->input);
    spare_input(&outputs[0]);
    spare_input(&outputs[1]);
    open_outputs(outputs);

    /* A file is written through one descriptor, since each may have a position of its own. */
    if (same_file(&outputs[0], &outputs[1]))
        output_of[UNMUX_STDERR] = 0;
    if (same_file(&outputs[0], &own_err))
        own_err.fd = outputs[0].fd;
    splitter->out = &buffers[0];
    splitter->err = &buffers[output_of[UNMUX_STDERR]];
}

void io_close(void)
{
    io_flush();
    /* A network file system may report a full disk only now. */
    if (close(outputs[0].fd) != 0)
        err(EXIT_IO, "%s", outputs[0].name);
    if (outputs[1].opened && close(outputs[1].fd) != 0)
        err(EXIT_IO, "%s", outputs[1].name);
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
    const int output = output_of[stream];
    unmux_output *buffer = &buffers[output];

    if (size > buffer->capacity - buffer->size) {
        flush(output);
        write_all(&outputs[output], data, size);
    } else {
        uint8_t *end = buffer->data + buffer->size;

        buffer->size += size;
        memcpy(end, data, size);
    }
}

void io_flush(void)
{
    flush(0);
    flush(1);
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
