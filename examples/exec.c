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
    return hijacked < 0 ? CURL_SOCKOPT_ERROR : CURL_SOCKOPT_OK;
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

/* ---- Requests ---- */

/* libcurl takes two ordinary ends of a hijacked connection for errors. One follows a command that
 * printed nothing. The other is a reset, which comes after all the output of a command that left
 * some of its input unread. */
static bool is_ordinary_end(CURL *curl, CURLcode result)
{
    long os_error = 0;

    curl_easy_getinfo(curl, CURLINFO_OS_ERRNO, &os_error);
    return result == CURLE_GOT_NOTHING || (result == CURLE_RECV_ERROR && os_error == ECONNRESET);
}

/* Posts the body, or with none makes a GET, and frees the URL. Given a connection, it hijacks, and
 * pumps the frames. Otherwise it returns the daemon's answer, or null if that is not JSON. */
static json_t *ask(char *url, const char *body, unmux_connection *connection)
{
    struct request request = {.context = connection};
    struct curl_slist *headers = checked(curl_slist_append(NULL, "Content-Type: application/json"));

    request_open(&request, socket_path, url);
    if (connection) {
        request.on_head = on_head;
        request.on_body = on_output;
        headers = checked(curl_slist_append(headers, "Connection: Upgrade"));
        headers = checked(curl_slist_append(headers, "Upgrade: tcp"));
        curl_easy_setopt(request.curl, CURLOPT_SOCKOPTFUNCTION, on_socket);
    }
    if (body)
        curl_easy_setopt(request.curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(request.curl, CURLOPT_HTTPHEADER, headers);

    CURLcode result = curl_easy_perform(request.curl);

    if (connection && is_ordinary_end(request.curl, result))
        result = CURLE_OK;

    const char *fault = request_fault(&request, result);
    json_t *answer = json_loads(request.body, 0, NULL);

    if (fault)
        errx(CLIENT_FAILED, "%s: %s", url, fault);
    request_close(&request);
    curl_slist_free_all(headers);
    curl_free(url);
    return answer;
}

static json_t *create_command(const char *container, char **words)
{
    json_t *command = checked(json_array());

    for (; *words; words++) {
        if (json_array_append_new(command, json_string(*words)) != 0)
            errx(CLIENT_FAILED, "%s: an argument must be UTF-8", *words);
    }

    json_t *settings = checked(json_pack("{s:o, s:b, s:b, s:b}", "Cmd", command, "AttachStdin",
                                         true, "AttachStdout", true, "AttachStderr", true));
    char *body = checked(json_dumps(settings, 0));
    json_t *answer = ask(request_url("containers", container, "exec"), body, NULL);

    free(body);
    json_decref(settings);
    return answer;
}

int main(int argc, char **argv)
{
    unmux_connection connection = {.sink = print_piece};
    const char *id;
    int is_running;
    int status;

    if (argc < 4)
        errx(CLIENT_FAILED, "usage: exec SOCKET CONTAINER COMMAND [ARGUMENT...]");
    socket_path = argv[1];

    json_t *command = create_command(argv[2], argv + 3);

    if (json_unpack(command, "{s:s}", "Id", &id) != 0)
        errx(CLIENT_FAILED, "the daemon gave the command no Id");
    ask(request_url("exec", id, "start"), "{}", &connection);
    unmux_feed_end(&connection, true);
    pump(&connection);

    /* A hijacked connection has no last chunk, so a cut between two frames looks like its end. The
     * only sign of one is that the command has not exited. */
    json_t *state = ask(request_url("exec", id, "json"), NULL, NULL);

    if (json_unpack(state, "{s:b, s:i}", "Running", &is_running, "ExitCode", &status) != 0 ||
        is_running)
        errx(CLIENT_FAILED, "the connection closed before the command had exited");
    json_decref(state);
    json_decref(command);
    return status;
}
