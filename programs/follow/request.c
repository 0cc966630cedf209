#include "request.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "memory.h"

enum {
    ANSWER_SECONDS = 10,
    REDIAL_MS = 10,
    LONGEST_REPLY = 1 << 24,

    /* Thousands of requests at once would overflow the daemon's socket, and hold up every line. So
     * only a few are admitted, and each gives up its place once it is answered, or after a tick. */
    MOST_ADMITTED = 32,
    TICK_MS = 250
};

static TAILQ_HEAD(, request) waiting = TAILQ_HEAD_INITIALIZER(waiting);
static int admitted;

static void transmit(void *context), on_tick(void *context);

static size_t on_header(const char *line, size_t one, size_t size, void *context)
{
    static const char podman[] = "Server: Libpod";
    request *r = context;

    curl_easy_getinfo(r->transfer.easy, CURLINFO_RESPONSE_CODE, &r->status);
    r->podman |= size >= sizeof podman && strncasecmp(line, podman, sizeof podman - 1) == 0;
    if (r->wants_stream && r->status == 200 && (*line == '\r' || *line == '\n')) {
        r->streaming = true;
        alarm_set(&r->deadline, 0, on_tick); /* no other can be admitted inside this callback */
        r->on_stream(r->owner, (unmux_input){NULL, 0});
    }
    return one * size;
}

static size_t on_body(const char *data, size_t one, size_t size, void *context)
{
    request *r = context;

    if (!r->gathering) /* libcurl may offer what it held back once more, as it is stopped */
        return 0;
    if (!r->streaming)
        return ftell(r->gathering) < LONGEST_REPLY ? fwrite(data, one, size, r->gathering) : 0;
    if (!r->on_stream(r->owner, (unmux_input){(const uint8_t *)data, size}))
        return http_pause(&r->transfer);
    return size;
}

static void finish(request *r, char *fault)
{
    request_stop(r);
    r->fault = fault;
    r->on_done(r->owner);
}

/* libcurl does not say why it could not connect, so this tries again and returns the errno. */
static int connect_error(const char *path)
{
    struct sockaddr_un to = {.sun_family = AF_UNIX};
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);

    if (fd < 0)
        return errno;
    snprintf(to.sun_path, sizeof to.sun_path, "%s", path);
    const int error = connect(fd, (struct sockaddr *)&to, sizeof to) == 0 ? EAGAIN : errno;
    close(fd);
    return error;
}

static void on_transferred(transfer *t, CURLcode result)
{
    request *r = (request *)t;
    const char *path = r->daemon->socket_path;
    const int error = result == CURLE_COULDNT_CONNECT && path ? connect_error(path) : 0;
    const char *reason = *r->curl_error ? r->curl_error : curl_easy_strerror(result);

    if (result == CURLE_OK)
        finish(r, NULL);
    else if (error == EAGAIN) /* the daemon had too many connections yet to accept */
        alarm_set(&r->redial, REDIAL_MS, transmit);
    else if (error == EMFILE)
        finish(r, formatted("the limit of %d open files is too low (see ulimit -Hn)",
                            getdtablesize()));
    else
        finish(r, formatted("%s the daemon at %s: %s", r->status ? "lost" : "cannot reach",
                            r->daemon->name, error ? strerror(error) : reason));
}

static void aim(CURL *easy, const endpoint *daemon)
{
    curl_easy_setopt(easy, CURLOPT_UNIX_SOCKET_PATH, daemon->socket_path);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L); /* or a vanished host seems quiet */
    curl_easy_setopt(easy, CURLOPT_CAINFO, daemon->authority);
    /* This folder holds nothing. From libcurl 8.21, a null path means the system's authorities. */
    curl_easy_setopt(easy, CURLOPT_CAPATH, "/dev/null");
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, daemon->authority ? 1L : 0L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, daemon->authority ? 2L : 0L);
    curl_easy_setopt(easy, CURLOPT_SSLCERT, daemon->certificate);
    curl_easy_setopt(easy, CURLOPT_SSLKEY, daemon->key);
}

/* libcurl walks a list of its connections to reuse one or to close one, and there may be thousands
 * of streams. So only the short requests reuse theirs, from a list of their own. */
static void keep_apart(CURL *easy, bool stream)
{
    static CURLSH *short_requests;

    if (!short_requests) {
        short_requests = needed(curl_share_init());
        curl_share_setopt(short_requests, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    }
    curl_easy_setopt(easy, CURLOPT_SHARE, stream ? NULL : short_requests);
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, (long)stream);
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, (long)stream);
}

static void transmit(void *context)
{
    request *r = context;
    CURL *easy = needed(curl_easy_init());

    aim(easy, r->daemon);
    keep_apart(easy, r->wants_stream);
    curl_easy_setopt(easy, CURLOPT_URL, r->url);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, r->curl_error);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, r);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, r);
    http_start(&r->transfer, easy, on_transferred);
}

static void admit_next(void)
{
    request *r = TAILQ_FIRST(&waiting);

    if (!r || admitted == MOST_ADMITTED)
        return;
    TAILQ_REMOVE(&waiting, r, link);
    r->admission = ADMITTED;
    admitted++;
    alarm_set(&r->deadline, TICK_MS, on_tick);
    transmit(r);
}

static void give_up_place(request *r)
{
    if (r->admission == WAITING)
        TAILQ_REMOVE(&waiting, r, link);
    admitted -= r->admission == ADMITTED;
    r->admission = UNCOUNTED;
    admit_next();
}

static void on_tick(void *context)
{
    request *r = context;

    if (!alarm_is_set(&r->redial)) { /* while the socket is full, more would only crowd it */
        give_up_place(r);
        if (r->wants_stream)
            return;
    }
    if (++r->ticks < ANSWER_SECONDS * 1000 / TICK_MS)
        alarm_set(&r->deadline, TICK_MS, on_tick);
    else
        finish(r, formatted("the daemon at %s did not answer in %d s", r->daemon->name,
                            ANSWER_SECONDS));
}

void request_open(request *r)
{
    alarm_open(&r->deadline, r);
    alarm_open(&r->redial, r);
}

void request_start(request *r, const char *path, bool stream)
{
    free(r->url);
    free(r->fault);
    free(r->reply);
    r->url = formatted("%s/%s", r->daemon->url, path);
    r->fault = r->reply = NULL;
    r->status = 0;
    r->wants_stream = stream;
    r->streaming = false;
    r->gathering = needed(open_memstream(&r->reply, &r->reply_size));
    r->ticks = 0;
    r->admission = WAITING;
    if (stream)
        TAILQ_INSERT_HEAD(&waiting, r, link);
    else
        TAILQ_INSERT_TAIL(&waiting, r, link);
    admit_next();
}

void request_stop(request *r)
{
    if (!r->gathering)
        return;
    fclose(r->gathering);
    r->gathering = NULL;
    alarm_clear(&r->deadline);
    alarm_clear(&r->redial);
    http_stop(&r->transfer);
    give_up_place(r);
}
