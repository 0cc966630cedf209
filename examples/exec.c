/* Runs a command in a container, as `docker exec -i` does.
 *
 *     exec SOCKET CONTAINER COMMAND [ARGUMENT...]
 *
 * It makes three requests: one creates the command, one starts it, and one asks for its exit
 * status. The second is hijacked: after the response's head, the connection stops being HTTP, and
 * carries frames one way and the command's stdin the other. */
#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/checked.h"
#include "common/request.h"
#include "unmux_pump.h"

enum {
    CLIENT_FAILED = 125 /* as for `docker run`, since few commands exit with it */
};

static const char *socket_path;
static int hijacked = -1;

/* ---- Plain requests ---- */

static bool save_body(void *file, const char *data, size_t size)
{
    if (fwrite(data, 1, size, file) < size)
        err(CLIENT_FAILED, "cannot keep the daemon's answer");
    return true;
}

/* Posts the body, or with none makes a GET, and returns the daemon's answer. */
static json_t *ask(const char *url, const char *body)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = checked(open_memstream(&text, &size));
    struct request request = {.on_body = save_body, .context = file};
    struct curl_slist *headers = checked(curl_slist_append(NULL, "Content-Type: application/json"));

    request_open(&request, socket_path, url);
    if (body) {
        curl_easy_setopt(request.curl, CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(request.curl, CURLOPT_POSTFIELDS, body);
    }

    const char *fault = request_fault(&request, curl_easy_perform(request.curl));

    if (fault)
        errx(CLIENT_FAILED, "%s: %s", url, fault);
    curl_easy_cleanup(request.curl);
    curl_slist_free_all(headers);
    fclose(file);

    json_error_t error;
    json_t *answer = json_loadb(text, size, 0, &error);

    if (!answer)
        errx(CLIENT_FAILED, "%s: the answer is not JSON: %s", url, error.text);
    free(text);
    return answer;
}

/* Returns the new command's ID, for free(). */
static char *create_command(const char *container, char **words)
{
    json_t *command = checked(json_array());

    for (; *words; words++) {
        if (json_array_append_new(command, json_string(*words)) != 0)
            errx(CLIENT_FAILED, "%s: an argument must be UTF-8", *words);
    }

    json_t *settings = checked(json_pack("{s:o, s:b, s:b, s:b}", "Cmd", command, "AttachStdin",
                                         true, "AttachStdout", true, "AttachStderr", true));
    char *body = checked(json_dumps(settings, 0));
    char *url = request_url("containers", container, "exec");
    json_t *answer = ask(url, body);
    const char *id = json_string_value(json_object_get(answer, "Id"));

    if (!id)
        errx(CLIENT_FAILED, "%s: the answer has no Id", url);

    char *copy = checked(strdup(id));

    json_decref(answer);
    curl_free(url);
    free(body);
    json_decref(settings);
    return copy;
}

/* A hijacked connection has no last chunk, so a cut between two frames looks like its end. The only
 * sign of one is that the command has not exited. */
static int exit_status(const char *id)
{
    char *url = request_url("exec", id, "json");
    json_t *answer = ask(url, NULL);
    const json_t *code = json_object_get(answer, "ExitCode");

    if (json_is_true(json_object_get(answer, "Running")) || !json_is_integer(code))
        errx(CLIENT_FAILED, "the connection closed before the command had exited");

    const int status = (int)json_integer_value(code);

    json_decref(answer);
    curl_free(url);
    return status;
}

/* ---- Stdin, which has a thread of its own: a command such as cat stops reading while nobody takes
 * its output, so a client that sent everything first would wait for ever. ---- */

/* Returns false if the daemon has closed the connection, as it does when the command exits. */
static bool send_all(const char *data, size_t size)
{
    struct pollfd connection = {.fd = hijacked, .events = POLLOUT};

    while (size > 0) {
        poll(&connection, 1, -1); /* libcurl made the socket non-blocking */

        const ssize_t sent = send(hijacked, data, size, MSG_NOSIGNAL);

        if (sent < 0 && (errno == EPIPE || errno == ECONNRESET))
            return false;
        if (sent < 0 && errno != EAGAIN)
            err(CLIENT_FAILED, "cannot send stdin");
        if (sent > 0) {
            data += sent;
            size -= (size_t)sent;
        }
    }
    return true;
}

static void *send_stdin(void *unused)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    char buffer[32768];
    ssize_t size;

    do {
        poll(&input, 1, -1); /* the caller may have left it non-blocking */
        size = read(STDIN_FILENO, buffer, sizeof buffer);
        if (size < 0)
            err(CLIENT_FAILED, "stdin");
    } while (size > 0 && send_all(buffer, (size_t)size));

    /* A half-close: the command sees the end of its input, and its output still comes. */
    shutdown(hijacked, SHUT_WR);
    return unused;
}

/* Anything sent before the response's head could be taken for HTTP, and lost. */
static void on_head(void *context)
{
    pthread_t thread;

    (void)context;
    if (pthread_create(&thread, NULL, send_stdin, NULL) != 0)
        errx(CLIENT_FAILED, "cannot start a thread");
    pthread_detach(thread);
}

/* The thread gets a descriptor of its own, since libcurl may close this one at any time. */
static int on_socket(void *context, curl_socket_t fd, curlsocktype purpose)
{
    (void)context;
    (void)purpose;
    hijacked = dup(fd);
    if (hijacked < 0)
        err(CLIENT_FAILED, "dup");
    return CURL_SOCKOPT_OK;
}

/* ---- Output ---- */

static size_t print_piece(void *context, const unmux_piece *piece)
{
    FILE *file = piece->stream >= UNMUX_STDERR ? stderr : stdout;

    (void)context;
    if (fwrite(piece->data, 1, piece->size, file) < piece->size || fflush(file) != 0)
        err(CLIENT_FAILED, file == stdout ? "stdout" : "stderr");
    return piece->size;
}

/* No other work waits for this thread, so the pump needs no budget. */
static void pump(unmux_connection *connection)
{
    const unmux_action action = unmux_pump(connection, NULL);

    if (action > UNMUX_CLOSE_CLEAN)
        errx(CLIENT_FAILED, "the output is incomplete: %s, at byte %" PRIu64,
             unmux_action_text(action), connection->decoder.offset);
}

/* The first frames can arrive in the same read as the response's head, so they are already in the
 * HTTP library's buffer. A client that went on to read the socket itself would lose them. This one
 * only writes to it, and lets libcurl hand over all that follows the head. */
static bool on_output(void *context, const char *data, size_t size)
{
    unmux_connection *connection = context;

    connection->input = (unmux_input){(const uint8_t *)data, size};
    pump(connection);
    return true;
}

/* libcurl takes two ordinary ends for errors. One follows a command that printed nothing. The other
 * is a reset, which comes after all the output of a command that left some of its input unread. */
static bool is_ordinary_end(CURL *curl, CURLcode result)
{
    long os_error = 0;

    curl_easy_getinfo(curl, CURLINFO_OS_ERRNO, &os_error);
    return result == CURLE_GOT_NOTHING || (result == CURLE_RECV_ERROR && os_error == ECONNRESET);
}

static void run_command(const char *id)
{
    unmux_connection connection = {.sink = print_piece};
    struct request request = {.on_head = on_head, .on_body = on_output, .context = &connection};
    struct curl_slist *headers = NULL;
    char *url = request_url("exec", id, "start");

    headers = checked(curl_slist_append(headers, "Content-Type: application/json"));
    headers = checked(curl_slist_append(headers, "Connection: Upgrade"));
    headers = checked(curl_slist_append(headers, "Upgrade: tcp"));
    request_open(&request, socket_path, url);
    curl_easy_setopt(request.curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(request.curl, CURLOPT_POSTFIELDS, "{}");
    curl_easy_setopt(request.curl, CURLOPT_SOCKOPTFUNCTION, on_socket);

    CURLcode result = curl_easy_perform(request.curl);

    if (request.status != 0 && is_ordinary_end(request.curl, result))
        result = CURLE_OK;

    const char *fault = request_fault(&request, result);

    if (fault)
        errx(CLIENT_FAILED, "%s: %s", url, fault);
    unmux_feed_end(&connection, true);
    pump(&connection);
    curl_easy_cleanup(request.curl);
    curl_slist_free_all(headers);
    curl_free(url);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        errx(CLIENT_FAILED, "usage: exec SOCKET CONTAINER COMMAND [ARGUMENT...]");
    socket_path = argv[1];

    char *id = create_command(argv[2], argv + 3);

    run_command(id);

    const int status = exit_status(id);

    free(id);
    return status;
}
