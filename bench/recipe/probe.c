#include "probe.h"

#include <curl/curl.h>
#include <err.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    INTERVAL_MS = 10
};

static long server_port;
static FILE *waits;

uint64_t probe_clock(void)
{
    struct timespec t;

    clock_gettime(CLOCK_MONOTONIC, &t);
    return (uint64_t)t.tv_sec * 1000000000 + (uint64_t)t.tv_nsec;
}

static void *ask(void *unused)
{
    CURL *request = curl_easy_init();

    curl_easy_setopt(request, CURLOPT_URL, "http://127.0.0.1/health");
    curl_easy_setopt(request, CURLOPT_PORT, server_port);
    curl_easy_setopt(request, CURLOPT_PROXY, "");
    curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(request, CURLOPT_FAILONERROR, 1L);

    const uint64_t start = probe_clock();
    const CURLcode result = curl_easy_perform(request);

    if (result != CURLE_OK)
        errx(EXIT_FAILURE, "/health: %s", curl_easy_strerror(result));
    fprintf(waits, "%" PRIu64 "\n", (probe_clock() - start) / 1000);
    curl_easy_cleanup(request);
    return unused;
}

static void ask_until_stopped(int control)
{
    struct pollfd stop = {.fd = control, .events = POLLIN};
    pthread_t thread;

    do {
        if (pthread_create(&thread, NULL, ask, NULL) != 0)
            errx(EXIT_FAILURE, "cannot start a thread");
        pthread_detach(thread);
    } while (poll(&stop, 1, INTERVAL_MS) == 0);
    pthread_exit(NULL); /* the process exits with its last thread */
}

int probe_start(uint16_t port, const char *path)
{
    int control[2];

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, control) != 0)
        err(EXIT_FAILURE, "socketpair");

    const pid_t child = fork();

    if (child < 0)
        err(EXIT_FAILURE, "fork");
    close(control[child != 0]);
    if (child == 0) {
        server_port = port;
        waits = fopen(path, "w");
        if (!waits)
            err(EXIT_FAILURE, "%s", path);
        ask_until_stopped(control[1]);
    }
    return control[0];
}
