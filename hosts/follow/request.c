#include "request.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "memory.h"

enum {
    ANSWER_SECONDS = 10,
    REDIAL_MS = 50,
    LONGEST_REPLY = 1 << 24
};

static size_t on_header(const char *line, size_t one, size_t size, void *context)
{
    request *r = context;

    curl_easy_getinfo(r->transfer, CURLINFO_RESPONSE_CODE, &r->status);
    if (r->wants_stream && r->status == 200 && (*line == '\r' || *line == '\n')) {
        r->streaming = true;
        alarm_clear(&r->deadline);
        r->on_stream(r->owner);
    }
    return one * size;
}

static size_t on_body(const char *data, size_t one, size_t size, void *context)
{
    request *r = context;
    const size_t used = (size_t)(r->unread.data - r->inbox) + r->unread.size;

    if (!r->streaming)
        return ftell(r->gathering) < LONGEST_REPLY ? fwrite(data, one, size, r->gathering) : 0;
    if (size > sizeof r->inbox - used) {
        r->paused = true; /* libcurl offers these bytes again */
        return CURL_WRITEFUNC_PAUSE;
    }
    memcpy(r->inbox + used, data, size);
    r->unread.size += size;
    r->on_stream(r->owner);
    return size;
}

static void finish(request *r, char *fault)
{
    request_stop(r);
    r->fault = fault;
    r->on_done(r->owner);
}

static void on_deadline(void *context)
{
    request *r = context;

    finish(r, formatted("the daemon at %s did not answer in %d s", r->socket_path, ANSWER_SECONDS));
}

static void transmit(void *context)
{
    http_start(((request *)context)->transfer);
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

static void on_transferred(void *context, CURLcode result)
{
    request *r = context;
    const int error = result == CURLE_COULDNT_CONNECT ? connect_error(r->socket_path) : 0;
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
                            r->socket_path, error ? strerror(error) : reason));
}

void request_open(request *r)
{
    CURL *transfer = r->transfer = needed(curl_easy_init());

    http_open(on_transferred);
    alarm_open(&r->deadline, r);
    alarm_open(&r->redial, r);
    curl_easy_setopt(transfer, CURLOPT_PRIVATE, r);
    curl_easy_setopt(transfer, CURLOPT_ERRORBUFFER, r->curl_error);
    curl_easy_setopt(transfer, CURLOPT_UNIX_SOCKET_PATH, r->socket_path);
    curl_easy_setopt(transfer, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(transfer, CURLOPT_HEADERDATA, r);
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, r);
}

void request_start(request *r, const char *url, bool stream)
{
    free(r->fault);
    free(r->reply);
    r->fault = r->reply = NULL;
    r->status = 0;
    r->wants_stream = stream;
    r->streaming = r->paused = false;
    r->unread = (unmux_input){r->inbox, 0};
    r->gathering = needed(open_memstream(&r->reply, &r->reply_size));
    curl_easy_setopt(r->transfer, CURLOPT_URL, url);
    alarm_set(&r->deadline, ANSWER_SECONDS * 1000, on_deadline);
    transmit(r);
}

size_t request_read(request *r, uint8_t *buffer, size_t size)
{
    if (r->unread.size == 0) {
        r->unread.data = r->inbox;
        if (r->paused && r->gathering) {
            r->paused = false;
            curl_easy_pause(r->transfer, CURLPAUSE_CONT); /* which may refill the inbox at once */
        }
    }
    size = size < r->unread.size ? size : r->unread.size;
    memcpy(buffer, r->unread.data, size);
    r->unread.data += size;
    r->unread.size -= size;
    return size;
}

void request_stop(request *r)
{
    if (!r->gathering)
        return;
    fclose(r->gathering);
    r->gathering = NULL;
    alarm_clear(&r->deadline);
    alarm_clear(&r->redial);
    http_stop(r->transfer);
}
