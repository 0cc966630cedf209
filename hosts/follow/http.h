/* libcurl's multi interface, driven by libuv's default loop. */
#ifndef FOLLOW_HTTP_H
#define FOLLOW_HTTP_H

#include <curl/curl.h>

/* `done` gets the transfer's CURLOPT_PRIVATE, once it has been taken off the loop. Only the first
 * call counts. */
void http_open(void (*done)(void *owner, CURLcode result));
void http_start(CURL *transfer);
void http_stop(CURL *transfer);

#endif
