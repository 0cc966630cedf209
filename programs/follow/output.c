/* Other programs may share these files, so they stay blocking. A pipe that polls as writable takes
 * PIPE_BUF bytes at once and in one piece, so that is a block's size, and it holds whole lines. */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include "memory.h"

enum {
    FILE_BLOCK = 1 << 16,
    LINE_END_SECONDS = 5 /* how long a signal waits for the reader to take the rest of a line */
};

typedef struct block {
    struct block *next;
    int fd;
    size_t written, used, capacity;
    char bytes[];
} block;

static block *head, *tail;
static bool stalled;

static uv_poll_t polls[STDERR_FILENO + 1];
static bool can_stall[STDERR_FILENO + 1];
static void (*on_resume)(void);

static volatile sig_atomic_t in_block, put_off;

static void die(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void on_alarm(int number)
{
    (void)number;
    die(put_off);
}

static void on_signal(int number)
{
    if (!in_block || put_off) {
        die(number);
        return;
    }
    put_off = number;
    signal(SIGALRM, on_alarm);
    alarm(LINE_END_SECONDS);
}

static void on_reader_gone(uv_poll_t *poll, int status, int events)
{
    (void)poll;
    (void)status;
    (void)events;
    raise(SIGPIPE);
    errx(EXIT_FAILURE, "cannot write the output: %s", strerror(EPIPE));
}

/* An error or a hang-up is reported whatever is asked for, so this asks for what never comes. */
static void watch_reader(void)
{
    uv_poll_start(&polls[STDOUT_FILENO], UV_PRIORITIZED, on_reader_gone);
    uv_unref((uv_handle_t *)&polls[STDOUT_FILENO]);
}

/* uv_poll_init() makes its file non-blocking, so it gets one of ours, which is then replaced. */
static void open_poll(int fd)
{
    int ours[2];

    if (pipe(ours) != 0 || uv_poll_init(uv_default_loop(), &polls[fd], ours[0]) != 0 ||
        dup2(fd, ours[0]) < 0)
        err(EXIT_FAILURE, "cannot watch the output");
    close(ours[1]);
}

void output_open(void (*resume)(void))
{
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM};

    on_resume = resume;
    if (fcntl(STDOUT_FILENO, F_GETFL) < 0)
        errx(EXIT_FAILURE, "stdout is closed");
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFL) < 0)
            open("/dev/null", O_RDONLY); /* or a socket would take its number */
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if (signal(signals[i], SIG_IGN) != SIG_IGN)
            signal(signals[i], on_signal);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        struct stat file = {0};

        fstat(fd, &file);
        can_stall[fd] = S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode) || isatty(fd);
        if (can_stall[fd])
            open_poll(fd);
    }
    if (can_stall[STDOUT_FILENO])
        watch_reader();
}

static void on_writable(uv_poll_t *poll, int status, int events)
{
    (void)status; /* the next write reports it */
    (void)events;
    uv_poll_stop(poll);
    if (poll == &polls[STDOUT_FILENO])
        watch_reader();
    stalled = false;
    if (output_flush())
        on_resume();
}

static size_t block_size(int fd)
{
    return can_stall[fd] ? PIPE_BUF : FILE_BLOCK;
}

/* Returns false if the file has no room. */
static bool write_some(block *b)
{
    const size_t left = b->used - b->written, most = block_size(b->fd);

    if (can_stall[b->fd] && poll(&(struct pollfd){.fd = b->fd, .events = POLLOUT}, 1, 0) <= 0)
        return false;
    in_block = true;
    const ssize_t n = write(b->fd, b->bytes + b->written, left < most ? left : most);

    if (n < 0 && !(errno == EAGAIN && can_stall[b->fd]))
        err(EXIT_FAILURE, "cannot write the output");
    b->written += n > 0 ? (size_t)n : 0;
    in_block = b->written > 0 && b->written < b->used;
    if (put_off && !in_block)
        die(put_off);
    return n >= 0;
}

bool output_flush(void)
{
    while (head && !stalled) {
        block *b = head;

        if (!write_some(b)) {
            stalled = true;
            uv_poll_start(&polls[b->fd], UV_WRITABLE, on_writable);
            uv_ref((uv_handle_t *)&polls[b->fd]);
        } else if (b->written == b->used) {
            head = b->next;
            free(b);
        }
    }
    return !stalled;
}

bool output_stalled(void)
{
    return stalled;
}

/* A block for that file with room for `size` more bytes. */
static block *reserve(int fd, size_t size)
{
    if (head && tail->fd == fd && size <= tail->capacity - tail->used)
        return tail;
    const size_t capacity = size > block_size(fd) ? size : block_size(fd);

    output_flush();
    block *b = needed(malloc(sizeof *b + capacity));
    *b = (block){.fd = fd, .capacity = capacity};
    *(head ? &tail->next : &head) = b;
    return tail = b;
}

void output_line(int fd, const char *label, const void *prefix, size_t prefix_size,
                 const void *text, size_t text_size)
{
    block *b = reserve(fd, strlen(label) + prefix_size + text_size + 1);
    char *end = mempcpy(stpcpy(b->bytes + b->used, label), prefix, prefix_size);

    end = mempcpy(end, text, text_size);
    if (end[-1] != '\n')
        *end++ = '\n';
    b->used = (size_t)(end - b->bytes);
}
