/* A host on epoll, with back-pressure from an output that all logs share.
 *
 *     epoll PIPE-OR-FILE...
 *
 * It prints each line after the number of its log and of its stream. While stdout is full it takes
 * no turn and sleeps, so the pipes fill, their writers wait, and memory stays flat. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

#include "unmux_pump.h"
#include "unmux_queue.h"

enum {
    LONGEST_LINE = 65536, /* a longer one is printed as several */
    LABEL_SIZE = 32,      /* room for the two numbers and a newline */
    MAX_EVENTS = 64
};

struct log {
    unmux_connection connection;
    unmux_node node;
    int number;
    int fd;
    uint8_t buffer[65536];
    uint8_t out[LONGEST_LINE];
    uint8_t err[LONGEST_LINE];
};

static struct {
    char data[LABEL_SIZE + LONGEST_LINE];
    size_t size;
    size_t sent;
} output;

static unmux_queue queue;
static int open_logs;
static int exit_status;

static uint64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static ptrdiff_t read_log(void *context, uint8_t *buffer, size_t size)
{
    const struct log *log = context;
    const ssize_t got = read(log->fd, buffer, size);

    if (got < 0 && errno == EAGAIN)
        return UNMUX_WOULD_BLOCK;
    if (got < 0)
        warn("log %d", log->number);
    return got;
}

static bool print_line(void *context, const unmux_line *line)
{
    const struct log *log = context;

    if (LABEL_SIZE + line->text_size > sizeof output.data - output.size)
        return false;

    output.size += (size_t)sprintf(output.data + output.size, "%d %d ", log->number, line->stream);
    memcpy(output.data + output.size, line->text, line->text_size);
    output.size += line->text_size;
    if (output.data[output.size - 1] != '\n')
        output.data[output.size++] = '\n';
    return true;
}

/* Other programs may share stdout, and O_NONBLOCK would make their writes fail. So it stays
 * blocking, and is given only what a writable pipe is sure to take. A terminal, or another writer,
 * can still make it wait. An output that is yours alone, such as a socket that you opened, can
 * simply be non-blocking. */
static void flush_output(void)
{
    struct pollfd out = {.fd = STDOUT_FILENO, .events = POLLOUT};

    while (output.sent < output.size && poll(&out, 1, 0) > 0) {
        const size_t left = output.size - output.sent;
        const size_t size = left < PIPE_BUF ? left : PIPE_BUF;
        const ssize_t taken = write(STDOUT_FILENO, output.data + output.sent, size);

        if (taken < 0 && errno != EAGAIN)
            err(EXIT_FAILURE, "stdout");
        if (taken > 0)
            output.sent += (size_t)taken;
    }
    if (output.sent == output.size) {
        output.sent = 0;
        output.size = 0;
    }
}

static void close_log(struct log *log, unmux_action reason)
{
    if (reason != UNMUX_CLOSE_CLEAN) {
        warnx("log %d is incomplete: %s, at byte %" PRIu64, log->number, unmux_action_text(reason),
              log->connection.decoder.offset);
        exit_status = EXIT_FAILURE;
    }
    unmux_queue_remove(&queue, &log->node);
    close(log->fd);
    free(log);
    open_logs--;
}

static unmux_status serve(void *context, unmux_budget *budget)
{
    struct log *log = context;
    const unmux_action action = unmux_pump(&log->connection, budget);

    switch (action) {
    case UNMUX_CALL_AGAIN:
        return UNMUX_YIELDED;
    case UNMUX_WAIT_FOR_SINK:
        unmux_queue_end_turn(&queue); /* the output is full for the other logs too */
        return UNMUX_YIELDED;
    case UNMUX_WAIT_FOR_INPUT:
        return UNMUX_NEED_INPUT;
    default:
        close_log(log, action);
        return UNMUX_NEED_INPUT;
    }
}

/* Returns false for a file, which epoll refuses because it is always ready. */
static bool watch(int epoll, int fd, uint32_t events, unmux_node *node)
{
    struct epoll_event event = {.events = events | EPOLLET, .data.ptr = node};

    if (epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event) == 0)
        return true;
    if (errno != EPERM)
        err(EXIT_FAILURE, "epoll_ctl");
    return false;
}

/* A pipe on stdin is opened anew, so that O_NONBLOCK is ours alone. A file on stdin is not, since
 * it must go on from where the caller left it. */
static int open_input(const char *path)
{
    if (strcmp(path, "/dev/stdin") == 0 && lseek(STDIN_FILENO, 0, SEEK_CUR) >= 0)
        return dup(STDIN_FILENO);
    return open(path, O_RDONLY | O_NONBLOCK);
}

static void open_log(int epoll, const char *path, int number)
{
    struct log *log = calloc(1, sizeof *log);

    if (!log)
        err(EXIT_FAILURE, "calloc");
    log->connection = (unmux_connection){
        .read = read_log,
        .line_sink = print_line,
        .context = log,
        .buffer = log->buffer,
        .capacity = sizeof log->buffer,
        .lines.out = {.data = log->out, .capacity = sizeof log->out},
        .lines.err = {.data = log->err, .capacity = sizeof log->err},
    };
    log->node.context = log;
    log->number = number;
    log->fd = open_input(path);
    if (log->fd < 0)
        err(EXIT_FAILURE, "%s", path);

    if (!watch(epoll, log->fd, EPOLLIN, &log->node))
        unmux_queue_wake(&queue, &log->node);
    open_logs++;
}

int main(int argc, char **argv)
{
    const int epoll = epoll_create1(0);

    if (argc < 2)
        errx(EXIT_FAILURE, "usage: epoll PIPE-OR-FILE...");
    if (epoll < 0)
        err(EXIT_FAILURE, "epoll_create1");
    watch(epoll, STDOUT_FILENO, EPOLLOUT, NULL);
    for (int i = 1; i < argc; i++)
        open_log(epoll, argv[i], i);

    while (open_logs > 0 || output.size > 0) {
        struct epoll_event events[MAX_EVENTS];
        const bool can_work = output.size == 0 && unmux_queue_pending(&queue);
        const int count = epoll_wait(epoll, events, MAX_EVENTS, can_work ? 0 : -1);

        for (int i = 0; i < count; i++) {
            if (events[i].data.ptr)
                unmux_queue_wake(&queue, events[i].data.ptr);
        }
        if (output.size == 0)
            unmux_queue_turn_for(&queue, UNMUX_TURN_NS, now, serve);
        flush_output();
    }
    return exit_status;
}
