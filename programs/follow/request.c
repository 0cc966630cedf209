#include "request.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "docker.h"
#include "memory.h"

enum {
    ANSWER_SECONDS = 10,
    REDIAL_MS = 10,
    LONGEST_BODY_MIB = 2,  /* as JSON, it can take 70 times as much memory */
    NEWEST_API_MINOR = 52, /* the follower knows versions up to 1.52 */

    /* Thousands of requests at once would overflow the daemon's socket, and hold up every line. So
     * only a few are admitted, and each makes way once it is answered, or after a tick. */
    MOST_ADMITTED = 32,
    TICK_MS = 250
};

static TAILQ_HEAD(, request) waiting = TAILQ_HEAD_INITIALIZER(waiting);
static int admitted;

static char *api_prefix; /* of each path; null until the version is agreed */
static bool daemon_has_answered;

static void transmit(void *context);
static void on_tick(void *context);

/* Null if the answer has none. */
static const char *header(const request *r, const char *name)
{
    struct curl_header *h;

    if (curl_easy_header(r->transfer.easy, name, 0, CURLH_HEADER, -1, &h) != CURLHE_OK)
        return NULL;
    return h->value;
}

/* As the docker command does, this takes the older of the daemon's version and its own. */
static void agree_on_version(const char *offered)
{
    if (api_prefix)
        return;
    if (!offered || strncmp(offered, "1.", 2) != 0) {
        api_prefix = formatted("/");
        return;
    }
    const long minor = strtol(offered + 2, NULL, 10);

    api_prefix = formatted("/v1.%ld/", minor < NEWEST_API_MINOR ? minor : NEWEST_API_MINOR);
}

static bool is_streaming(const request *r)
{
    return r->is_stream && r->status == 200 && !r->pinging;
}

static void read_head(request *r)
{
    const char *server = header(r, "Server");
    const char *date = header(r, "Date");
    const time_t seconds = date ? curl_getdate(date, NULL) : -1;
    const bool date_fits = seconds > 0 && seconds < INT64_MAX / SECOND;

    daemon_has_answered = true;
    curl_easy_getinfo(r->transfer.easy, CURLINFO_RESPONSE_CODE, &r->status);
    r->date = date_fits ? (seconds + 1) * SECOND : INT64_MAX;
    r->podman = header(r, "Libpod-Api-Version") || (server && strncmp(server, "Libpod", 6) == 0);
    if (r->pinging && r->status < 500) /* a proxy gives a 5xx while the daemon is away */
        agree_on_version(header(r, "Api-Version"));
    if (is_streaming(r)) {
        alarm_set(&r->deadline, 0, on_tick); /* no other can be admitted inside this callback */
        r->on_open(r);
    }
}

static size_t on_header(const char *line, size_t one, size_t size, void *context)
{
    request *r = context;

    if (r->status < 200 && (*line == '\r' || *line == '\n'))
        read_head(r);
    return one * size;
}

static size_t on_body(const char *data, size_t one, size_t size, void *context)
{
    request *r = context;

    if (!r->gathering) /* libcurl may offer what it held back once more, as it is stopped */
        return 0;
    if (is_streaming(r)) {
        const unmux_input bytes = {(const uint8_t *)data, size};

        return size == 0 || r->on_bytes(r, bytes) ? size : http_pause(&r->transfer);
    }
    if (r->pinging && api_prefix)
        return size;
    r->too_long = (size_t)ftell(r->gathering) + size > LONGEST_BODY_MIB << 20;
    return r->too_long ? 0 : fwrite(data, one, size, r->gathering);
}

static void finish(request *r, char *fault)
{
    request_stop(r);
    r->fault = fault;
    if (r->status != 0 && r->status != 200) {
        free(fault);
        r->fault = refusal_text(r->body, r->body_size, r->status);
    }
    r->on_done(r);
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

static bool is_tls_refusal(CURLcode result)
{
    return result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE ||
           result == CURLE_SSL_CERTPROBLEM;
}

static void fail(request *r, CURLcode result)
{
    const char *name = r->daemon->name;
    const char *path = r->daemon->socket_path;
    const int error = result == CURLE_COULDNT_CONNECT && path ? connect_error(path) : 0;
    const char *reason = *r->curl_error ? r->curl_error : curl_easy_strerror(result);

    r->permanent = r->too_long || (is_tls_refusal(result) && !daemon_has_answered);
    if (error == EAGAIN) /* the daemon had too many connections yet to accept */
        alarm_set(&r->redial, REDIAL_MS, transmit);
    else if (error == EMFILE)
        finish(r, formatted(TOO_FEW_FILES, getdtablesize()));
    else if (r->too_long)
        finish(r, formatted("the daemon's answer is over the limit of %d MiB", LONGEST_BODY_MIB));
    else if (r->status)
        finish(r, formatted("lost the daemon at %s: %s", name, reason));
    else
        finish(r, formatted("cannot reach the daemon at %s: %s", name,
                            error ? strerror(error) : reason));
}

static void on_transferred(transfer *t, CURLcode result)
{
    request *r = (request *)t;

    if (result != CURLE_OK)
        fail(r, result);
    else if (r->status == 0) /* libcurl takes this for a success */
        finish(r, formatted("lost the daemon at %s inside its HTTP headers", r->daemon->name));
    else if (r->pinging && api_prefix)
        transmit(r);
    else
        finish(r, NULL);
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

    r->pinging = !api_prefix;
    r->status = 0;
    rewind(r->gathering);

    char *url = r->pinging ? formatted("%s/_ping", r->daemon->url)
                           : formatted("%s%s%s", r->daemon->url, api_prefix, r->path);

    curl_easy_setopt(easy, CURLOPT_URL, url);
    free(url);
    aim(easy, r->daemon);
    keep_apart(easy, r->is_stream);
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

static void make_way(request *r)
{
    if (r->admission == QUEUED)
        TAILQ_REMOVE(&waiting, r, link);
    if (r->admission == ADMITTED)
        admitted--;
    r->admission = UNCOUNTED;
    admit_next();
}

static void on_tick(void *context)
{
    request *r = context;

    if (!alarm_is_set(&r->redial)) { /* while the socket is full, more would only crowd it */
        make_way(r);
        if (r->is_stream)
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
    const char *version = getenv("DOCKER_API_VERSION");

    if (!api_prefix && version && *version)
        api_prefix = formatted("/v%s/", *version == 'v' ? version + 1 : version);
    alarm_open(&r->deadline, r);
    alarm_open(&r->redial, r);
}

void request_start(request *r, char *path, bool is_stream)
{
    free(r->path);
    free(r->fault);
    free(r->body);
    r->path = path;
    r->is_stream = is_stream;
    r->fault = NULL;
    r->permanent = false;
    r->too_long = false;
    r->gathering = needed(open_memstream(&r->body, &r->body_size));
    r->ticks = 0;
    r->admission = QUEUED;
    if (is_stream)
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
    make_way(r);
}
