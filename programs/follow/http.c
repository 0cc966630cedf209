#include "http.h"

#include <uv.h>

#include "memory.h"

typedef struct watcher {
    uv_poll_t poll;
    curl_socket_t socket;
    transfer *user;
} watcher;

static CURLM *multi;
static uv_timer_t timer;
static bool in_timeout;

static void check(CURLMcode code)
{
    if (code != CURLM_OK)
        errx(EXIT_FAILURE, "libcurl: %s", curl_multi_strerror(code));
}

/* Null for a handle of libcurl's own. */
static transfer *transfer_of(CURL *easy)
{
    char *t = NULL;

    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &t);
    return (void *)t;
}

static void act(curl_socket_t socket, int events)
{
    int count;

    check(curl_multi_socket_action(multi, socket, events, &count));
    for (CURLMsg *message; (message = curl_multi_info_read(multi, &count));) {
        const CURLcode result = message->data.result;
        transfer *t = transfer_of(message->easy_handle);

        http_stop(t);
        t->on_done(t, result);
    }
}

static void on_socket(uv_poll_t *poll, int status, int events)
{
    watcher *w = (watcher *)poll;

    /* libcurl 8.5.0 keeps a paused socket watched, and would read all of it into memory. */
    if (w->user && w->user->paused) {
        w->user->muted = w;
        uv_poll_stop(poll);
        return;
    }
    /* After a reset, the socket may still hold bytes. Reading gets them, and then the error. */
    if (status < 0) {
        events = UV_READABLE;
        uv_poll_start(poll, events, on_socket); /* libuv has stopped the handle */
    }
    act(w->socket, (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
                       (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
}

static void on_timeout(uv_timer_t *handle)
{
    (void)handle;
    in_timeout = true;
    act(CURL_SOCKET_TIMEOUT, 0);
    in_timeout = false;
}

static void free_watcher(uv_handle_t *handle)
{
    free(handle);
}

static int watch_socket(CURL *easy, curl_socket_t socket, int wanted, void *unused, void *known)
{
    watcher *w = known;

    (void)unused;
    if (w && w->user)
        w->user->muted = NULL;
    if (wanted == CURL_POLL_REMOVE) {
        if (w)
            uv_close((uv_handle_t *)w, free_watcher);
        return 0;
    }
    if (!w) {
        w = needed(malloc(sizeof *w));
        if (uv_poll_init_socket(uv_default_loop(), &w->poll, socket) != 0)
            errx(EXIT_FAILURE, "cannot watch a socket");
        w->socket = socket;
        check(curl_multi_assign(multi, socket, w));
    }
    w->user = transfer_of(easy);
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
    /* libcurl 8.11.1 can ask for 0 for as long as a transfer is paused. An older libuv would
     * run that timer again and again, and never the turn that ends the pause. */
    if (milliseconds == 0 && in_timeout)
        milliseconds = 1;
    return uv_timer_start(&timer, on_timeout, (uint64_t)milliseconds, 0);
}

void http_start(transfer *t, CURL *easy, void (*on_done)(transfer *t, CURLcode result))
{
    if (!multi) {
        multi = needed(curl_multi_init());
        uv_timer_init(uv_default_loop(), &timer);
        curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
        curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_timer);
    }
    *t = (transfer){.easy = easy, .on_done = on_done};
    curl_easy_setopt(easy, CURLOPT_PRIVATE, t);
    check(curl_multi_add_handle(multi, easy));
}

size_t http_pause(transfer *t)
{
    t->paused = true;
    return CURL_WRITEFUNC_PAUSE;
}

void http_resume(transfer *t)
{
    if (!t->easy || !t->paused)
        return;
    if (t->muted)
        uv_poll_start(&t->muted->poll, UV_READABLE, on_socket);
    t->muted = NULL;
    t->paused = false;
    curl_easy_pause(t->easy, CURLPAUSE_CONT);
}

void http_stop(transfer *t)
{
    CURL *easy = t->easy;

    if (!easy) /* libcurl 8.10.0 to 8.11.1 refuse to remove a handle twice */
        return;
    t->easy = NULL;
    check(curl_multi_remove_handle(multi, easy));
    curl_easy_cleanup(easy);
}
