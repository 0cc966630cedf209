/* A host on libuv, with a sink of pieces.
 *
 *     libuv [PIPE-OR-FILE...]
 *
 * It splits each input, or else stdin, into stdout and stderr. Its writes block, and the loop with
 * them; epoll.c shows how to push back instead. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "unmux_pump.h"
#include "unmux_queue.h"

struct input {
    unmux_connection connection;
    unmux_node node;
    uv_poll_t poll;
    const char *path;
    int fd;
    bool is_file; /* it cannot be polled, and is always ready */
    uint8_t buffer[65536];
};

static unmux_queue queue;
static uv_idle_t turns; /* libuv polls without sleeping while an idle handle is active */
static int exit_status;

static void on_readable(uv_poll_t *poll, int status, int events);

static ptrdiff_t read_input(void *context, uint8_t *buffer, size_t size)
{
    const struct input *input = context;
    const ssize_t got = read(input->fd, buffer, size);

    if (got < 0 && errno == EAGAIN)
        return UNMUX_WOULD_BLOCK;
    if (got < 0)
        warn("%s", input->path);
    return got;
}

static size_t print_piece(void *context, const unmux_piece *piece)
{
    FILE *file = piece->stream >= UNMUX_STDERR ? stderr : stdout;

    (void)context;
    if (fwrite(piece->data, 1, piece->size, file) < piece->size)
        err(EXIT_FAILURE, file == stdout ? "stdout" : "stderr");
    return piece->size;
}

static void free_input(struct input *input)
{
    close(input->fd);
    free(input);
}

static void on_closed(uv_handle_t *poll)
{
    free_input(poll->data);
}

static void close_input(struct input *input, unmux_action reason)
{
    if (reason != UNMUX_CLOSE_CLEAN) {
        warnx("%s: %s, at byte %" PRIu64, input->path, unmux_action_text(reason),
              input->connection.decoder.offset);
        exit_status = EXIT_FAILURE;
    }
    unmux_queue_remove(&queue, &input->node);
    if (input->is_file)
        free_input(input);
    else
        uv_close((uv_handle_t *)&input->poll, on_closed);
}

static unmux_status serve(void *context, unmux_budget *budget)
{
    struct input *input = context;
    const unmux_action action = unmux_pump(&input->connection, budget);

    if (action == UNMUX_CALL_AGAIN)
        return UNMUX_YIELDED;
    if (action == UNMUX_WAIT_FOR_INPUT)
        uv_poll_start(&input->poll, UV_READABLE, on_readable);
    if (action >= UNMUX_CLOSE_CLEAN)
        close_input(input, action);
    return UNMUX_NEED_INPUT;
}

static void on_turn(uv_idle_t *idle)
{
    if (!unmux_queue_turn_for(&queue, UNMUX_TURN_NS, uv_hrtime, serve))
        uv_idle_stop(idle);
    if (fflush(stdout) != 0)
        err(EXIT_FAILURE, "stdout");
}

static void wake(struct input *input)
{
    unmux_queue_wake(&queue, &input->node);
    uv_idle_start(&turns, on_turn);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status; /* the read will find any error */
    (void)events;
    uv_poll_stop(poll); /* or a busy pipe would be reported after every turn */
    wake(poll->data);
}

/* libuv makes what it polls non-blocking, which would break other programs that share it, so a pipe
 * on stdin is opened anew. A file on stdin is not, since it must go on from where the caller left
 * it. A socket that you opened yourself can go straight to uv_poll_init(). */
static int open_path(const char *path)
{
    if (strcmp(path, "/dev/stdin") == 0 && lseek(STDIN_FILENO, 0, SEEK_CUR) >= 0)
        return dup(STDIN_FILENO);
    return open(path, O_RDONLY | O_NONBLOCK);
}

static void open_input(const char *path)
{
    struct input *input = calloc(1, sizeof *input);

    if (!input)
        err(EXIT_FAILURE, "calloc");
    input->connection = (unmux_connection){
        .read = read_input,
        .sink = print_piece,
        .context = input,
        .buffer = input->buffer,
        .capacity = sizeof input->buffer,
    };
    input->node.context = input;
    input->poll.data = input;
    input->path = path;
    input->fd = open_path(path);
    if (input->fd < 0)
        err(EXIT_FAILURE, "%s", path);

    const int error = uv_poll_init(uv_default_loop(), &input->poll, input->fd);

    input->is_file = error == UV_EPERM;
    if (input->is_file)
        wake(input);
    else if (error)
        errx(EXIT_FAILURE, "%s: %s", path, uv_strerror(error));
    else
        uv_poll_start(&input->poll, UV_READABLE, on_readable);
}

int main(int argc, char **argv)
{
    uv_idle_init(uv_default_loop(), &turns);
    for (int i = 1; i < argc; i++)
        open_input(argv[i]);
    if (argc < 2)
        open_input("/dev/stdin");
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    return exit_status;
}
