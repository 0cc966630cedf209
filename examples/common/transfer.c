#include "transfer.h"

#include "checked.h"

static struct event_base *loop;
static const char *daemon_socket;
static CURLM *multi;
static struct event *timer;

static struct transfer *transfer_of(CURL *curl)
{
    char *transfer = NULL;

    curl_easy_getinfo(curl, CURLINFO_PRIVATE, &transfer);
    return (struct transfer *)transfer;
}

/* For the timer, `fd` is -1, which is CURL_SOCKET_TIMEOUT, and there is no transfer. */
static void on_event(evutil_socket_t fd, short events, void *context)
{
    struct transfer *transfer = context;
    CURLMsg *message;
    int left;

    /* libcurl 8.5 leaves a paused transfer's socket watched, so the loop could never sleep. If it
     * were told that the socket is readable, it would also read on into its own memory. */
    (void)events;
    if (transfer && transfer->request.paused)
        event_del(transfer->socket);
    curl_multi_socket_action(multi, fd, 0, &left);

    while ((message = curl_multi_info_read(multi, &left))) {
        transfer = transfer_of(message->easy_handle);
        transfer->fault = request_fault(&transfer->request, message->data.result);
        transfer->request.paused = false;
        transfer->on_end(transfer->request.context);
    }
}

static int watch_socket(CURL *curl, curl_socket_t fd, int what, void *context, void *assigned)
{
    struct transfer *transfer = transfer_of(curl);
    short events = EV_PERSIST;

    (void)context;
    (void)assigned;
    if (!transfer) /* the handle is one of libcurl's own */
        return 0;
    event_del(transfer->socket);
    if (what == CURL_POLL_REMOVE)
        return 0;

    if (what & CURL_POLL_IN)
        events |= EV_READ;
    if (what & CURL_POLL_OUT)
        events |= EV_WRITE;
    event_assign(transfer->socket, loop, fd, events, on_event, transfer);
    return event_add(transfer->socket, NULL);
}

static int set_timer(CURLM *handle, long ms, void *context)
{
    const struct timeval delay = {.tv_sec = ms / 1000, .tv_usec = ms % 1000 * 1000};

    (void)handle;
    (void)context;
    return ms < 0 ? event_del(timer) : event_add(timer, &delay);
}

void transfers_init(struct event_base *base, const char *socket_path)
{
    loop = base;
    daemon_socket = socket_path;
    timer = checked(evtimer_new(base, on_event, NULL));
    multi = checked(curl_multi_init());
    curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_timer);
}

void transfer_start(struct transfer *transfer, const char *url)
{
    request_open(&transfer->request, daemon_socket, url);
    curl_easy_setopt(transfer->request.curl, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(transfer->request.curl, CURLOPT_FORBID_REUSE, 1L);
    transfer->socket = checked(event_new(loop, -1, 0, on_event, transfer));

    const CURLMcode result = curl_multi_add_handle(multi, transfer->request.curl);

    if (result != CURLM_OK)
        errx(EXIT_FAILURE, "%s: %s", url, curl_multi_strerror(result));
}

void transfer_resume(struct transfer *transfer)
{
    if (!transfer->request.paused)
        return;
    transfer->request.paused = false;
    event_add(transfer->socket, NULL);
    curl_easy_pause(transfer->request.curl, CURLPAUSE_CONT);
}

void transfer_stop(struct transfer *transfer)
{
    if (!transfer->socket)
        return;
    curl_multi_remove_handle(multi, transfer->request.curl);
    request_close(&transfer->request);
    event_free(transfer->socket);
    transfer->socket = NULL;
}
