#include "http.h"

#include <err.h>
#include <stdlib.h>
#include <uv.h>

typedef struct watcher {
    uv_poll_t poll;
    curl_socket_t socket;
} watcher;

static CURLM *multi;
static uv_timer_t timer;
static void (*on_done)(void *owner, CURLcode result);

static void check(CURLMcode code)
{
    if (code != CURLM_OK)
        errx(EXIT_FAILURE, "libcurl: %s", curl_multi_strerror(code));
}

static void act(curl_socket_t socket, int events)
{
    int count;

    check(curl_multi_socket_action(multi, socket, events, &count));
    for (CURLMsg *message; (message = curl_multi_info_read(multi, &count));) {
        const CURLcode result = message->data.result;
        char *owner;

        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        http_stop(message->easy_handle);
        on_done(owner, result);
    }
}

/* After a reset, the socket may still hold bytes. Reading gets them first, and then the error. */
static void on_socket(uv_poll_t *poll, int status, int events)
{
    const int readable = status < 0 || events & UV_READABLE ? CURL_CSELECT_IN : 0;

    if (status < 0) /* libuv has stopped the handle */
        uv_poll_start(poll, UV_READABLE, on_socket);
    act(((watcher *)poll)->socket, readable | (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
}

static void on_timeout(uv_timer_t *handle)
{
    (void)handle;
    act(CURL_SOCKET_TIMEOUT, 0);
}

static void free_watcher(uv_handle_t *handle)
{
    free(handle);
}

static int watch_socket(CURL *transfer, curl_socket_t socket, int wanted, void *unused, void *known)
{
    watcher *w = known;

    (void)transfer;
    (void)unused;
    if (wanted == CURL_POLL_REMOVE) {
        if (w)
            uv_close((uv_handle_t *)w, free_watcher);
        return 0;
    }
    if (!w) {
        w = malloc(sizeof *w);
        if (!w || uv_poll_init_socket(uv_default_loop(), &w->poll, socket) != 0)
            errx(EXIT_FAILURE, "cannot watch a socket");
        w->socket = socket;
        check(curl_multi_assign(multi, socket, w));
    }
    return uv_poll_start(&w->poll,
                         (wanted & CURL_POLL_IN ? UV_READABLE : 0) |
                             (wanted & CURL_POLL_OUT ? UV_WRITABLE : 0),
                         on_socket);
}

static int set_timer(CURLM *handle, long milliseconds, void *unused)
{
    (void)handle;
    (void)unused;
    if (milliseconds < 0)
        return uv_timer_stop(&timer);
    return uv_timer_start(&timer, on_timeout, (uint64_t)milliseconds, 0);
}

void http_open(void (*done)(void *owner, CURLcode result))
{
    if (multi)
        return;
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || !(multi = curl_multi_init()))
        errx(EXIT_FAILURE, "cannot start libcurl");
    on_done = done;
    uv_timer_init(uv_default_loop(), &timer);
    curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_timer);
}

void http_start(CURL *transfer)
{
    check(curl_multi_add_handle(multi, transfer));
}

void http_stop(CURL *transfer)
{
    check(curl_multi_remove_handle(multi, transfer));
}
