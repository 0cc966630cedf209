/* One HTTP request to a daemon, made with libcurl. It notices the failures that libcurl takes for
 * success: an error status, a redirect, and a connection that closes inside the headers. */
#ifndef EXAMPLES_REQUEST_H
#define EXAMPLES_REQUEST_H

#include <curl/curl.h>
#include <stdbool.h>

struct request {
    /* These are optional, and hear only of a successful response. */
    void (*on_head)(void *context);
    bool (*on_body)(void *context, const char *data, size_t size); /* false pauses the transfer */
    void *context;

    CURL *curl;
    long status; /* 0 until all the headers have come */
    bool paused;
    char *body; /* as a string, unless it went to on_body(); at most 1 MiB */
    size_t body_size;
    char fault[2 * CURL_ERROR_SIZE];
};

/* Returns the URL of /COLLECTION/NAME/ACTION, for curl_free(). It names no version of the API, so
 * the daemon uses its own: no one version is accepted by both old and new daemons. */
char *request_url(const char *collection, const char *name, const char *action);

/* Prepares `curl`, for the caller to perform. The request's other fields must be zero. */
void request_open(struct request *request, const char *socket_path, const char *url);

/* Given libcurl's result, returns why the request failed, or null if it succeeded. */
const char *request_fault(struct request *request, CURLcode result);

/* Frees `curl` and `body`. */
void request_close(struct request *request);

#endif
