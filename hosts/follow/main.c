/* unmux-follow: follows many containers' logs on one thread. This file is the model for embedding
 * the kernel: input wakes a connection, and each loop turn serves the queue within one budget. */
#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "container.h"

enum {
    EXIT_USAGE = 2
};

static const char help[] =
    "Usage: unmux-follow [--socket PATH] CONTAINER...\n"
    "Follow containers' logs until they stop, with each line labelled 'NAME | '.\n"
    "\n"
    "  --socket PATH  the daemon's socket (default: a unix:// DOCKER_HOST,\n"
    "                 or else /var/run/docker.sock)\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 clean, 1 a log was missing or incomplete, or an I/O error, 2 usage.\n";

static unmux_queue queue;
static uv_idle_t turns; /* while it is active, the loop polls without sleeping */
static int exit_status;

static bool report(const container *c, const char *what, const void *text, size_t size)
{
    char label[LONGEST_LABEL];

    snprintf(label, sizeof label, "unmux-follow: %s: %s", c->name, what);
    exit_status = EXIT_FAILURE;
    return output_line(STDERR_FILENO, label, text, size);
}

/* A daemon error that spans reads comes in parts, and is reported as one. */
static bool put_message(container *c, const void *text, size_t size, bool last)
{
    const size_t room = sizeof c->message - c->message_size;
    const size_t total = c->message_size + (size < room ? size : room);

    memcpy(c->message + c->message_size, text, total - c->message_size);
    if (last && !report(c, "daemon error: ", c->message, total))
        return false;
    c->message_size = last ? 0 : total;
    return true;
}

static bool put_line(void *context, const unmux_line *line)
{
    container *c = context;
    const int fd = line->stream == UNMUX_STDERR ? STDERR_FILENO : STDOUT_FILENO;

    if (line->stream == UNMUX_DAEMON_ERROR)
        return put_message(c, line->text, line->text_size, line->last);
    return output_line(fd, c->label, line->text, line->text_size);
}

/* Returns false if the output pushed back. It is then called again. */
static bool finish(container *c)
{
    const unmux_error error = unmux_finish(&c->decoder);

    if (error && !c->fault[0])
        snprintf(c->fault, sizeof c->fault, "%s at offset %" PRIu64, unmux_strerror(error),
                 c->decoder.offset);
    return unmux_finish_lines(&c->lines, put_line, c) &&
           (c->message_size == 0 || put_message(c, "", 0, true)) &&
           (!c->fault[0] || report(c, "", c->fault, strlen(c->fault)));
}

static unmux_status serve(void *context, unmux_budget *budget)
{
    container *c = context;
    const unmux_status status =
        unmux_drain_lines(&c->decoder, &c->in, budget, &c->lines, put_line, c);

    if (status == UNMUX_YIELDED)
        return status;
    if (status == UNMUX_FAILED)
        docker_abandon(c);
    if (status == UNMUX_BLOCKED || (c->ended && !finish(c))) {
        /* All containers share the output, so this one stays queued and the turn ends. */
        budget->frames = 0;
        return UNMUX_YIELDED;
    }
    docker_read_on(c);
    return status;
}

static void turn(uv_idle_t *idle)
{
    const unmux_budget budget = {UNMUX_TURN_BYTES, UNMUX_TURN_FRAMES};
    const bool more = unmux_queue_turn(&queue, budget, serve);

    if (!output_flush() || !more)
        uv_idle_stop(idle);
}

static void resume(void)
{
    if (!output_stalled())
        uv_idle_start(&turns, turn);
}

static void wake(container *c)
{
    unmux_queue_wake(&queue, &c->node);
    resume();
}

static const char *parse_options(int argc, char **argv)
{
    static const struct option flags[] = {{"socket", required_argument, NULL, 's'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"version", no_argument, NULL, 'V'},
                                          {NULL, 0, NULL, 0}};
    static const char scheme[] = "unix://";
    const char *path = NULL, *host = getenv("DOCKER_HOST");

    for (int flag; (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
        if (flag == '?')
            errx(EXIT_USAGE, "see --help");
        if (flag != 's') {
            fputs(flag == 'h' ? help : "unmux-follow " UNMUX_VERSION "\n", stdout);
            exit(EXIT_SUCCESS);
        }
        path = optarg;
    }
    if (optind == argc)
        errx(EXIT_USAGE, "name at least one container; see --help");
    if (path || !host || !*host)
        return path ? path : "/var/run/docker.sock";
    if (strncmp(host, scheme, strlen(scheme)) != 0)
        errx(EXIT_USAGE, "DOCKER_HOST is %s, but only unix:// sockets are supported", host);
    return host + strlen(scheme);
}

int main(int argc, char **argv)
{
    static container *containers;

    docker_open(parse_options(argc, argv), wake);
    output_open(resume);
    uv_idle_init(uv_default_loop(), &turns);
    containers = calloc((size_t)(argc - optind), sizeof *containers);
    if (!containers)
        errx(EXIT_FAILURE, "out of memory");

    for (container *c = containers; optind < argc; c++) {
        c->name = argv[optind++];
        c->node.context = c;
        c->lines.out = (unmux_line_buffer){.data = c->out_line, .capacity = sizeof c->out_line};
        c->lines.err = (unmux_line_buffer){.data = c->err_line, .capacity = sizeof c->err_line};
        snprintf(c->label, sizeof c->label, "%s | ", c->name);
        docker_follow(c);
    }
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    return exit_status;
}
