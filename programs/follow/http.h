/* libcurl's multi interface, driven by libuv's default loop. */
#ifndef FOLLOW_HTTP_H
#define FOLLOW_HTTP_H

#include <curl/curl.h>
#include <stdbool.h>

typedef struct transfer {
    CURL *easy; /* null unless the transfer is under way */
    void (*on_done)(struct transfer *t, CURLcode result);

    bool paused; /* private from here on */
    struct watcher *muted;
} transfer;

/* Takes over `easy`. The transfer has been stopped by the time of `on_done`. */
void http_start(transfer *t, CURL *easy, void (*on_done)(transfer *t, CURLcode result));

/* For a write callback to return. Its bytes are offered again, perhaps inside http_resume(). */
size_t http_pause(transfer *t);

/* These two are harmless at any time, except inside libcurl's callbacks. */
void http_resume(transfer *t);
void http_stop(transfer *t);

#endif
