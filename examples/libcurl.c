/* A host on libcurl and libevent, which is handed its bytes by a callback.
 *
 *     libcurl SOCKET URL...
 *
 * It prints any number of logs as `docker logs` would. The callback only feeds its bytes to the
 * pump, and pauses the transfer when they do not fit. The lines are printed later, in turns. The
 * writes block, and the loop with them; epoll.c shows how to push back instead. */
#include <inttypes.h>
#include <stdio.h>

#include "common/checked.h"
#include "common/transfer.h"
#include "common/turns.h"
#include "unmux_pump.h"

struct log {
    unmux_connection connection;
    unmux_node node;
    struct transfer transfer;
    const char *url;
    uint8_t buffer[4 * CURL_MAX_WRITE_SIZE];
    uint8_t out[65536];
    uint8_t err[65536];
};

struct output {
    const char *name;
    FILE *file;
    const char *unfinished; /* the URL of the log whose line has had no newline yet */
};

static struct output standard_output = {.name = "stdout"};
static struct output standard_error = {.name = "stderr"};
static struct event *flush;
static int exit_status;

static void print(struct output *output, const void *data, size_t size)
{
    if (fwrite(data, 1, size, output->file) < size)
        err(EXIT_FAILURE, "%s", output->name);
}

static void end_line(struct output *output)
{
    if (output->unfinished)
        print(output, "\n", 1);
    output->unfinished = NULL;
}

static bool print_line(void *context, const unmux_line *line)
{
    const struct log *log = context;
    struct output *output = line->stream == UNMUX_STDOUT ? &standard_output : &standard_error;

    if (line->text_size == 0)
        return true;
    if (output->unfinished != log->url) /* never join the lines of two logs */
        end_line(output);
    print(output, line->text, line->text_size);
    output->unfinished = line->text[line->text_size - 1] == '\n' ? NULL : log->url;
    return true;
}

static bool on_body(void *context, const char *data, size_t size)
{
    struct log *log = context;

    turns_wake(&log->node);
    return unmux_feed(&log->connection, data, size);
}

static void on_end(void *context)
{
    struct log *log = context;

    unmux_feed_end(&log->connection, !log->transfer.fault);
    turns_wake(&log->node); /* or it would never deliver its last line and close */
}

static void report(const struct log *log, unmux_action reason)
{
    const char *cause = log->transfer.fault ? log->transfer.fault : unmux_action_text(reason);

    if (standard_output.unfinished == log->url)
        end_line(&standard_output);
    end_line(&standard_error);
    warnx("%s: %s, at byte %" PRIu64, log->url, cause, log->connection.decoder.offset);
    exit_status = EXIT_FAILURE;
}

static unmux_status serve(void *context, unmux_budget *budget)
{
    struct log *log = context;
    const unmux_action action = unmux_pump(&log->connection, budget);

    event_active(flush, 0, 0); /* it runs once, when this turn is over */
    if (action == UNMUX_CALL_AGAIN)
        return UNMUX_YIELDED;
    if (action == UNMUX_WAIT_FOR_INPUT)
        transfer_resume(&log->transfer);
    if (action > UNMUX_CLOSE_CLEAN)
        report(log, action);
    if (action >= UNMUX_CLOSE_CLEAN) {
        transfer_stop(&log->transfer);
        turns_remove(&log->node);
        free(log);
    }
    return UNMUX_NEED_INPUT;
}

static void on_flush(evutil_socket_t fd, short events, void *context)
{
    (void)fd;
    (void)events;
    (void)context;
    if (fflush(stdout) != 0)
        err(EXIT_FAILURE, "stdout");
}

static void open_log(const char *url)
{
    struct log *log = checked(calloc(1, sizeof *log));

    log->connection = (unmux_connection){
        .line_sink = print_line,
        .context = log,
        .buffer = log->buffer,
        .capacity = sizeof log->buffer,
        .lines.out = {.data = log->out, .capacity = sizeof log->out},
        .lines.err = {.data = log->err, .capacity = sizeof log->err},
    };
    log->transfer = (struct transfer){
        .on_end = on_end,
        .request = {.on_body = on_body, .context = log},
    };
    log->node.context = log;
    log->url = url;
    transfer_start(&log->transfer, url);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(EXIT_FAILURE, "usage: libcurl SOCKET URL...");

    struct event_base *base = checked(event_base_new());

    standard_output.file = stdout;
    standard_error.file = stderr;
    flush = checked(event_new(base, -1, 0, on_flush, NULL));
    turns_init(base, UNMUX_TURN_NS, serve);
    transfers_init(base, argv[1]);
    for (int i = 2; i < argc; i++)
        open_log(argv[i]);

    if (event_base_dispatch(base) < 0)
        errx(EXIT_FAILURE, "the event loop failed");
    return exit_status;
}
