/* Linked with --wrap, this makes a gateway of the manual's libcurl recipe: each line costs LINE_NS,
 * and its loop also answers /health, whose waits go to the file `waits`. Its seconds and its peak
 * memory in KiB go to the file `usage`. */
#include <curl/curl.h>
#include <err.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "probe.h"

static uint64_t line_ns;
static int transfers, probe;

static void answer(struct evhttp_request *request, void *unused)
{
    (void)unused;
    evhttp_send_reply(request, HTTP_OK, "OK", NULL);
}

static uint16_t serve_health(struct event_base *base)
{
    struct sockaddr_in at = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof at;
    struct evhttp *server = evhttp_new(base);
    struct evconnlistener *listener =
        evconnlistener_new_bind(base, NULL, NULL, 0, SOMAXCONN, (struct sockaddr *)&at, sizeof at);

    if (!server || !listener || !evhttp_bind_listener(server, listener) ||
        getsockname(evconnlistener_get_fd(listener), (struct sockaddr *)&at, &size) != 0)
        err(EXIT_FAILURE, "cannot listen");
    evhttp_set_cb(server, "/health", answer, NULL);
    return ntohs(at.sin_port);
}

static void stop(evutil_socket_t fd, short events, void *base)
{
    (void)fd;
    (void)events;
    event_base_loopbreak(base);
}

static void record_usage(uint64_t ns)
{
    FILE *file = fopen("usage", "w");
    struct rusage usage;

    if (!file || getrusage(RUSAGE_SELF, &usage) != 0)
        err(EXIT_FAILURE, "usage");
    fprintf(file, "%.2f,%ld\n", (double)ns / 1e9, usage.ru_maxrss);
    fclose(file);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
size_t __real_fwrite(const void *data, size_t size, size_t count, FILE *file);
CURLMcode __real_curl_multi_add_handle(CURLM *multi, CURL *transfer);
CURLMcode __real_curl_multi_remove_handle(CURLM *multi, CURL *transfer);
int __real_event_base_dispatch(struct event_base *base);

size_t __wrap_fwrite(const void *data, size_t size, size_t count, FILE *file)
{
    const uint64_t start = probe_clock();

    while (probe_clock() - start < line_ns)
        continue;
    return __real_fwrite(data, size, count, file);
}

CURLMcode __wrap_curl_multi_add_handle(CURLM *multi, CURL *transfer)
{
    transfers++;
    return __real_curl_multi_add_handle(multi, transfer);
}

CURLMcode __wrap_curl_multi_remove_handle(CURLM *multi, CURL *transfer)
{
    if (--transfers == 0)
        shutdown(probe, SHUT_WR);
    return __real_curl_multi_remove_handle(multi, transfer);
}

int __wrap_event_base_dispatch(struct event_base *base)
{
    const char *cost = getenv("LINE_NS");
    int status;

    line_ns = cost ? strtoull(cost, NULL, 10) : 0;
    probe = probe_start(serve_health(base), "waits");
    event_base_once(base, probe, EV_READ, stop, base, NULL);

    const uint64_t start = probe_clock();
    const int result = __real_event_base_dispatch(base);

    record_usage(probe_clock() - start);
    return wait(&status) > 0 && status == 0 ? result : -1;
}
/* NOLINTEND(bugprone-reserved-identifier) */
