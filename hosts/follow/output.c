#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "memory.h"

enum {
    BLOCK = 1 << 16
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

void output_open(void (*resume)(void))
{
    static const int signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};

    on_resume = resume;
    if (fcntl(STDOUT_FILENO, F_GETFL) < 0)
        errx(EXIT_FAILURE, "stdout is closed");
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if ((original_flags[fd] = fcntl(fd, F_GETFL)) < 0)
            open("/dev/null", O_RDONLY); /* or a socket would take its number */
    atexit(restore_flags);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if (signal(signals[i], SIG_IGN) != SIG_IGN)
            signal(signals[i], die);
    /* This makes pipes non-blocking. It declines files, which never make a writer wait. A terminal
     * is shared with the shell, so it is left as it was. */
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        if (uv_poll_init(uv_default_loop(), &polls[fd], fd) != 0)
            continue;
        if (isatty(fd))
            fcntl(fd, F_SETFL, original_flags[fd]);
        if (fd == STDOUT_FILENO)
            watch_reader();
    }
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

static bool stall(uv_poll_t *poll)
{
    stalled = uv_poll_start(poll, UV_WRITABLE, on_writable) == 0;
    uv_ref((uv_handle_t *)poll);
    return stalled;
}

bool output_flush(void)
{
    while (head && !stalled) {
        block *b = head;
        const ssize_t n = write(b->fd, b->bytes + b->written, b->used - b->written);

        if (n >= 0)
            b->written += (size_t)n;
        else if (errno != EINTR && (errno != EAGAIN || !stall(&polls[b->fd])))
            err(EXIT_FAILURE, "cannot write the output");
        if (b->written == b->used) {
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
    const size_t capacity = size > BLOCK ? size : BLOCK;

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
